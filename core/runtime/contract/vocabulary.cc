#include "tabserve/runtime/contract/vocabulary.h"

#include <optional>
#include <utility>

#include "absl/container/flat_hash_map.h"

#include "tabserve/base/letters.h"
#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/v1/fitted/contract.pb.h"

namespace tabserve {
namespace {

// Adding zero turns -0 into 0.
double WithoutNegativeZero(double number) { return number + 0.0; }

bool IsBooleanWord(absl::string_view text) { return text == "true" || text == "false"; }

template <typename Map, typename Key>
Code CodeIn(const Map& codes, const Key& key) {
  const auto found = codes.find(key);
  return found == codes.end() ? kUnknownCode : found->second;
}

absl::Status CheckValue(const std::string& value, CategoryKind kind) {
  if (kind == CategoryKind::kNumbers && !ParseNumber(value)) {
    return InputError("the category ", Quote(value), " is not a number");
  }
  if (kind == CategoryKind::kBooleans && !IsBooleanWord(value)) {
    return InputError("the category ", Quote(value), " is neither 'true' nor 'false'");
  }
  return absl::OkStatus();
}

}  // namespace

std::string SpellingKey(absl::string_view text, CategoryKind kind, bool case_sensitive) {
  if (kind == CategoryKind::kNumbers) {
    if (const std::optional<double> number = ParseNumber(TrimSpaces(text))) {
      return FormatNumber(WithoutNegativeZero(*number));
    }
  }
  if (!case_sensitive || kind == CategoryKind::kBooleans) {
    std::string folded = FoldCase(text);
    if (folded == "no" || CountLetters(folded) >= 3) return folded;
  }
  return NormalizeText(text);
}

struct Vocabulary::Index {
  explicit Index(const std::vector<std::string>& values) : short_texts(values) {}

  ShortTexts short_texts;
  // The keys point into the vocabulary's values.
  absl::flat_hash_map<absl::string_view, Code> by_text;
  // kUnknownCode where several values share a key, as they may in an imported pipeline.
  absl::flat_hash_map<std::string, Code> by_spelling_key;
  absl::flat_hash_map<double, Code> by_number;
};

Vocabulary::Vocabulary() : Vocabulary(CategoryKind::kTexts, false, {}) {}

Vocabulary::Vocabulary(CategoryKind kind, bool case_sensitive, std::vector<std::string> values)
    : kind_(kind),
      case_sensitive_(case_sensitive),
      values_(std::make_shared<const std::vector<std::string>>(std::move(values))) {
  auto index = std::make_shared<Index>(*values_);
  for (Code code = 0; code < values_->size(); ++code) {
    const std::string& value = (*values_)[code];
    index->by_text.emplace(value, code);
    const auto [entry, is_new] =
        index->by_spelling_key.emplace(SpellingKey(value, kind, case_sensitive), code);
    if (!is_new) entry->second = kUnknownCode;
    if (kind == CategoryKind::kNumbers) {
      index->by_number.emplace(WithoutNegativeZero(*ParseNumber(value)), code);
    }
  }
  short_texts_ = index->short_texts.view();
  index_ = std::move(index);
}

absl::StatusOr<Vocabulary> Vocabulary::Create(const fitted::Categories& categories) {
  if (!fitted::Categories::Kind_IsValid(categories.kind())) {
    return InputError("the categories are of a kind that needs a newer tabserve");
  }
  const auto kind = static_cast<CategoryKind>(categories.kind());
  for (const std::string& value : categories.values()) RETURN_IF_ERROR(CheckValue(value, kind));
  Vocabulary vocabulary(kind, categories.case_sensitive(),
                        {categories.values().begin(), categories.values().end()});
  for (Code code = 0; code < categories.values_size(); ++code) {
    const std::string& value = categories.values(code);
    const Code first = kind == CategoryKind::kNumbers ? vocabulary.FindNumber(*ParseNumber(value))
                                                      : vocabulary.FindExact(value);
    if (first != code) return InputError("the category ", Quote(value), " appears twice");
  }
  return vocabulary;
}

Code Vocabulary::FindExact(absl::string_view text) const { return CodeIn(index_->by_text, text); }

Code Vocabulary::FindText(absl::string_view text) const {
  if (const Code code = FindExact(text); code != kUnknownCode) return code;
  // The commonest other spelling, which needs no allocation.
  if (const Code code = FindExact(TrimSpaces(text)); code != kUnknownCode) return code;
  return CodeIn(index_->by_spelling_key, SpellingKey(text, kind_, case_sensitive_));
}

Code Vocabulary::FindNumber(double number) const {
  return CodeIn(index_->by_number, WithoutNegativeZero(number));
}

}  // namespace tabserve
