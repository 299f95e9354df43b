#pragma once

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/runtime/contract/short_texts.h"
#include "tabserve/runtime/plan/schema.h"

namespace tabserve {
namespace fitted {
class Categories;
}

// Two texts are spellings of one category when their keys are equal. Spaces around a text and its
// Unicode form never matter. Case does not matter in a word (three letters or more, or "no") unless
// `case_sensitive`. Among numbers "3.0" is "3", and among booleans "TRUE" is "true"; for those two
// kinds the key is also the form that fitted::Categories stores.
std::string SpellingKey(absl::string_view text, CategoryKind kind, bool case_sensitive);

// Maps category values to codes. Immutable, so threads may share it freely.
class Vocabulary {
 public:
  // Holds no values.
  Vocabulary();

  // Fails if a value appears twice or does not suit the kind.
  static absl::StatusOr<Vocabulary> Create(const fitted::Categories& categories);

  // The code of `text` or of another spelling of it, or kUnknownCode. An exact match does not
  // allocate.
  Code FindText(absl::string_view text) const;
  // The code of `text` just as it is spelled, or kUnknownCode.
  Code FindExact(absl::string_view text) const;
  // The code of `number` in a vocabulary of numbers, or kUnknownCode.
  Code FindNumber(double number) const;
  // A faster way to most exact matches.
  ShortTexts::View short_texts() const { return short_texts_; }

  bool case_sensitive() const { return case_sensitive_; }
  CategoryKind kind() const { return kind_; }
  const std::shared_ptr<const std::vector<std::string>>& values() const { return values_; }

 private:
  struct Index;

  Vocabulary(CategoryKind kind, bool case_sensitive, std::vector<std::string> values);

  CategoryKind kind_;
  bool case_sensitive_;
  std::shared_ptr<const std::vector<std::string>> values_;
  std::shared_ptr<const Index> index_;
  ShortTexts::View short_texts_;
};

}  // namespace tabserve
