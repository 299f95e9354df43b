// The row form: one google.protobuf.Struct for each row.
#include <cstring>
#include <optional>

#include "google/protobuf/struct.pb.h"

#include "tabserve/base/status.h"
#include "tabserve/server/wire/batch_filler.h"
#include "tabserve/server/wire/fields.h"
#include "tabserve/server/wire/parse.h"

namespace tabserve::server {
namespace {

using google::protobuf::Struct;
using google::protobuf::Value;

struct Entry {
  absl::string_view key;
  Value::KindCase kind = Value::KIND_NOT_SET;
  double number = 0;
  bool boolean = false;
  absl::string_view text;
};

void ParseValue(absl::string_view message, Entry& entry) {
  for (pbf_reader reader = ReaderOf(message); reader.next();) {
    const uint32_t field = reader.tag();
    switch (reader.tag_and_type()) {
      case Fixed64(Value::kNumberValue):
        entry.number = reader.get_double();
        break;
      case Delimited(Value::kStringValue):
        entry.text = TakeBytes(reader);
        break;
      case Varint(Value::kBoolValue):
        entry.boolean = reader.get_uint64() != 0;
        break;
      case Varint(Value::kNullValue):
      case Delimited(Value::kStructValue):
      case Delimited(Value::kListValue):
        reader.skip();
        break;
      default:
        reader.skip();
        continue;
    }
    entry.kind = static_cast<Value::KindCase>(field);
  }
}

constexpr uint32_t kKey = 1;
constexpr uint32_t kValue = 2;

// Reads an entry that is a short key and then a number or a short text, as nearly all are.
std::optional<Entry> ParsePlainEntry(absl::string_view message) {
  const std::optional<absl::string_view> key = TakeShortField(message, kKey);
  if (!key || message.empty()) return std::nullopt;
  std::optional<absl::string_view> value = TakeShortField(message, kValue);
  if (!value || !message.empty() || value->empty()) return std::nullopt;
  if (value->size() == 1 + sizeof(double) && value->front() == Fixed64(Value::kNumberValue)) {
    Entry entry{.key = *key, .kind = Value::kNumberValue};
    std::memcpy(&entry.number, value->data() + 1, sizeof(double));
    return entry;
  }
  const std::optional<absl::string_view> text = TakeShortField(*value, Value::kStringValue);
  if (!text || !value->empty()) return std::nullopt;
  return Entry{.key = *key, .kind = Value::kStringValue, .text = *text};
}

Entry ParseEntry(absl::string_view message) {
  // An absent key is the empty one, and is padded like any other.
  Entry entry{.key = message.substr(0, 0)};
  for (pbf_reader reader = ReaderOf(message); reader.next();) {
    if (reader.tag_and_type() == Delimited(kKey)) {
      entry.key = TakeBytes(reader);
    } else if (reader.tag_and_type() == Delimited(kValue)) {
      ParseValue(TakeBytes(reader), entry);
    } else {
      reader.skip();
    }
  }
  return entry;
}

template <typename Take>
void ForEachEntry(absl::string_view row, Take take) {
  ForEachText({row, 0, Struct::kFieldsFieldNumber}, [&](absl::string_view message) {
    if (const std::optional<Entry> entry = ParsePlainEntry(message)) [[likely]] {
      take(*entry);
    } else {
      take(ParseEntry(message));
    }
  });
}

void SetCell(const Entry& entry, int column, size_t row, const Batch::Writer& writer,
             Batch& batch) {
  switch (entry.kind) {
    case Value::kNullValue:
      return writer.SetNull(row);
    case Value::kNumberValue:
      return writer.Set(row, entry.number);
    case Value::kStringValue:
      return writer.Set(row, entry.text);
    case Value::kBoolValue:
      return writer.Set(row, entry.boolean);
    case Value::kStructValue:
      return batch.SetWrongType(column, row, "an object");
    case Value::kListValue:
      return batch.SetWrongType(column, row, "a list");
    default:
      return batch.SetWrongType(column, row, "a Value with no kind");
  }
}

}  // namespace

absl::Status BatchFiller::FillRows(const Job& job, Batch& batch) {
  // A cell takes several bytes to send. Without this check, a few megabytes of empty rows would
  // have us lay out, and then refuse, billions of cells.
  constexpr size_t kCellsAlwaysLaidOut = 1 << 16;
  const size_t cells = job.request.rows * job.contract.columns().size();
  if (cells > std::max(job.request.bytes.size() / 2, kCellsAlwaysLaidOut)) {
    RefuseRowsThatLackColumns(job, batch);
    return absl::OkStatus();
  }
  batch.Reset(job.contract, job.request.rows, {.unknown_values_kept = job.unknown_values_kept});
  writers_.resize(job.contract.columns().size());
  for (int column = 0; column < writers_.size(); ++column)
    writers_[column] = batch.WriterOf(column);
  for (size_t row = 0; row < job.request.rows; ++row) RETURN_IF_ERROR(FillRow(job, row, batch));
  batch.Finish();
  return absl::OkStatus();
}

[[gnu::flatten]] absl::Status BatchFiller::FillRow(const Job& job, size_t row, Batch& batch) {
  absl::Status status;
  size_t entries = 0;
  matcher_.Begin({&job.contract, &batch.findings(), job.tolerated, row});
  ForEachEntry(job.request.row_messages[row], [&](const Entry& entry) {
    if (++entries > job.limits.columns) return;
    const int column = matcher_.MatchPadded(entry.key);
    if (column == ColumnMatcher::kNone) return;
    if (entry.text.size() > job.limits.cell_bytes) {
      status = LongTextError(entry.key, job.limits);
    } else {
      SetCell(entry, column, row, writers_[column], batch);
    }
  });
  if (entries > job.limits.columns) return TooManyColumnsError(job.limits);
  if (matcher_.End()) return status;
  for (int column = 0; column < job.contract.columns().size(); ++column) {
    if (!matcher_.matched(column)) batch.SetPlaceholder(column, row);
  }
  return status;
}

void BatchFiller::RefuseRowsThatLackColumns(const Job& job, Batch& batch) {
  batch.Reset(job.contract, 0);
  for (const absl::string_view row : job.request.row_messages) {
    matcher_.Begin({&job.contract, &batch.findings(), job.tolerated});
    ForEachEntry(row, [&](const Entry& entry) { matcher_.Match(entry.key); });
    if (!matcher_.End()) return;
  }
}

}  // namespace tabserve::server
