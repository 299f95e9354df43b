#include "tabserve/runtime/artifact/self_test.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "tabserve/base/random.h"
#include "tabserve/base/status.h"
#include "tabserve/v1/artifact.pb.h"

namespace tabserve {
namespace {

constexpr int kRowsToMake = 16;
constexpr int kMaxRows = 1024;

// In odd rows, about a quarter of the cells are missing or unknown, where the pipeline takes that.
void AddMadeUpCell(const fitted::Column& stored, const Contract::Column& column, bool is_odd_row,
                   Random& random, fitted::SelfTest::Column& cells) {
  const uint64_t oddity = is_odd_row ? random.Below(8) : 2;
  const bool is_null = oddity == 0 && column.takes_nulls;
  const bool is_unknown = oddity == 1 && column.takes_unknown &&
                          stored.categories().kind() == fitted::Categories::TEXTS;
  const auto& known = stored.categories().values();
  if (column.type == ColumnType::kNumber || column.type == ColumnType::kDatetime) {
    const double share = random.Uniform();
    const double value = column.min * (1 - share) + column.max * share;
    const bool is_whole = column.type == ColumnType::kDatetime;
    cells.add_numbers(is_null ? kMissingNumber : is_whole ? std::floor(value) : value);
  } else if (is_null) {
    cells.add_texts("");
  } else if (is_unknown || known.empty()) {
    cells.add_texts(absl::StrCat("Made up, No. ", random.Below(100)));
  } else {
    cells.add_texts(known[static_cast<int>(random.Below(known.size()))]);
  }
}

absl::StatusOr<Table> ToTable(const fitted::SelfTest& test, const Contract& contract) {
  if (test.rows() < 0 || test.rows() > kMaxRows ||
      test.columns_size() != contract.columns().size()) {
    return InputError("it has ", test.rows(), " rows of ", test.columns_size(), " columns.");
  }
  Table table{.rows = static_cast<size_t>(test.rows())};
  for (int i = 0; i < test.columns_size(); ++i) {
    const fitted::SelfTest::Column& cells = test.columns(i);
    Table::Column& column = table.columns.emplace_back();
    column.name = contract.columns()[i].name;
    column.type = contract.columns()[i].type;
    if ((column.is_coded() ? cells.texts_size() : cells.numbers_size()) != test.rows()) {
      return InputError("its columns are not all of ", test.rows(), " rows.");
    }
    if (!column.is_coded()) {
      column.numbers.assign(cells.numbers().begin(), cells.numbers().end());
      continue;
    }
    for (const std::string& text : cells.texts()) {
      column.codes.push_back(text.empty() ? kMissingCode : Code(column.dictionary.size()));
      if (!text.empty()) column.dictionary.push_back(text);
    }
  }
  return table;
}

absl::StatusOr<Predictions> Answers(const fitted::SelfTest& test, const Predictor& predictor) {
  ASSIGN_OR_RETURN(const Table table, ToTable(test, predictor.contract()));
  Batch batch;
  Workspace workspace;
  Predictions predictions;
  batch.Fill(predictor.contract(), table);
  if (!batch.findings().refused()) predictor.Predict(batch, workspace, predictions);
  RETURN_IF_ERROR(batch.findings().Refusal([](size_t row) { return absl::StrCat("row ", row); }));
  return predictions;
}

}  // namespace

fitted::SelfTest MakeSelfTest(const fitted::Contract& contract, const Predictor& predictor) {
  fitted::SelfTest test;
  for (int i = 0; i < contract.columns_size(); ++i) test.add_columns();
  Random random(0);
  // A row at a time, so that loading, which takes them together, also checks that batching changes
  // no answer.
  for (int tries = 0; tries < 4 * kRowsToMake && test.rows() < kRowsToMake; ++tries) {
    fitted::SelfTest row;
    row.set_rows(1);
    for (int i = 0; i < contract.columns_size(); ++i) {
      AddMadeUpCell(contract.columns(i), predictor.contract().columns()[i], tries % 2 == 1, random,
                    *row.add_columns());
    }
    const absl::StatusOr<Predictions> answer = Answers(row, predictor);
    if (!answer.ok()) continue;
    for (int i = 0; i < row.columns_size(); ++i) test.mutable_columns(i)->MergeFrom(row.columns(i));
    test.mutable_outputs()->Add(answer->outputs.begin(), answer->outputs.end());
    test.mutable_labels()->Add(answer->labels.begin(), answer->labels.end());
    test.set_rows(test.rows() + 1);
  }
  return test;
}

absl::Status RunSelfTest(const fitted::SelfTest& test, const Predictor& predictor) {
  ASSIGN_OR_RETURN(const Predictions answers, Answers(test, predictor));
  const auto bits = [](double value) { return std::bit_cast<uint64_t>(value); };
  if (std::ranges::equal(answers.outputs, test.outputs(), {}, bits, bits) &&
      std::ranges::equal(answers.labels, test.labels())) {
    return absl::OkStatus();
  }
  return InputError(
      "the model does not give the answers that it gave when it was sealed. Train it again with "
      "this release of tabserve.");
}

}  // namespace tabserve
