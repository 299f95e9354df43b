#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

#include "tabserve/runtime/contract/vocabulary.h"
#include "tabserve/runtime/plan/schema.h"

namespace tabserve {
namespace fitted {
class Contract;
}

// The columns that a model takes and what each accepts. Once a Predictor holds it, it is immutable.
class Contract {
 public:
  struct Column {
    std::string name;
    ColumnType type = ColumnType::kNumber;
    Vocabulary categories;
    std::vector<std::string> missing_markers;
    // kNumber: the markers that are numbers, such as -999.
    std::vector<double> missing_numbers;
    // kCategory: the values are integers, kept as texts because a double would round some.
    bool has_long_integers = false;
    std::string datetime_format;
    // kNumber: how the training file wrote them, as in Table::Column.
    std::string unit;
    bool has_decimal_comma = false;
    double min = 0;
    double max = 0;
    // These two follow from the pipeline's steps, so the artifact does not store them.
    bool takes_nulls = true;
    bool takes_unknown = true;
  };

  static absl::StatusOr<Contract> Create(const fitted::Contract& contract);

  std::span<const Column> columns() const { return columns_; }
  std::span<const std::string> ignored_columns() const { return ignored_columns_; }
  bool ignores_extra_columns() const { return ignores_extra_columns_; }

  // For each column, the bytes that one row's cells take before it; then those of the whole row.
  std::span<const size_t> cell_offsets() const { return cell_offsets_; }

  // Those of columns() and of ignored_columns().
  std::vector<std::string> KnownNames() const;

  // A position in columns(), or past its end in ignored_columns(). Empty for any other name.
  std::optional<int> Find(absl::string_view name) const;

  // A faster way to most of the positions in columns().
  ShortTexts::View short_names() const { return short_names_->view(); }

  // The names that findings are reported under: the columns, then the derived columns.
  std::span<const std::string> reported_names() const { return reported_names_; }

  // The fields that a pipeline's first step receives, one for each column.
  Schema Fields() const;

  // For the Predictor, as it learns what the steps need.
  void RefuseNulls(int column) { columns_[column].takes_nulls = false; }
  void RefuseUnknown(int column) { columns_[column].takes_unknown = false; }
  // The position of `name` in reported_names(), to which it is added if it is new.
  int Report(const std::string& name);

 private:
  std::vector<Column> columns_;
  std::vector<size_t> cell_offsets_ = {0};
  std::vector<std::string> ignored_columns_;
  bool ignores_extra_columns_ = false;
  std::vector<std::string> reported_names_;
  absl::flat_hash_map<std::string, int> positions_;
  std::shared_ptr<const ShortTexts> short_names_;
};

}  // namespace tabserve
