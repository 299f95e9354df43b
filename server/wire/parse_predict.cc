// tabserve.v1.PredictRequest.
#include "tabserve/base/status.h"
#include "tabserve/server/wire/fields.h"
#include "tabserve/server/wire/parse.h"
#include "tabserve/v1/prediction.pb.h"

namespace tabserve::server {
namespace {

using v1::Column;
using v1::PredictRequest;

// Notes that the column has `count` more cells in the given form.
void AddCells(Element element, FieldPath cells, size_t count, WireColumn& column) {
  if (count == 0) return;
  if (column.rows > 0 && column.element != element) {
    column.flaw = std::make_unique<WireColumn::Flaw>(
        WireColumn::Flaw{Violation::kWrongType,
                         "it has more than one of numbers, integers, booleans, texts and coded."});
  }
  column.element = element;
  column.cells = cells;
  column.rows += count;
}

void ParseColumnField(absl::string_view message, pbf_reader& reader, WireColumn& column) {
  const uint32_t field = reader.tag();
  const auto add_run = [&](Element element, WireType type) {
    AddCells(element, {message, 0, field}, CountRun(TakeRun(reader, type), type), column);
  };
  if (reader.tag_and_type() == Delimited(Column::kNameFieldNumber)) {
    column.name = TakeBytes(reader);
  } else if (field == Column::kNumbersFieldNumber) {
    add_run(Element::kDouble, WireType::fixed64);
  } else if (field == Column::kIntegersFieldNumber) {
    add_run(Element::kInt64, WireType::varint);
  } else if (field == Column::kBooleansFieldNumber) {
    add_run(Element::kBool, WireType::varint);
  } else if (reader.tag_and_type() == Delimited(Column::kCodedFieldNumber)) {
    constexpr uint32_t kCodes = Column::Coded::kCodesFieldNumber;
    const size_t count = CountNumbers({TakeBytes(reader), 0, kCodes}, WireType::varint);
    AddCells(Element::kCodedText, {message, field, kCodes}, count, column);
  } else {
    column.has_null_rows |= field == Column::kNullRowsFieldNumber;
    reader.skip();
  }
}

// Reads a column that is a short name, one packed run of doubles and nothing else, as nearly all of
// a wide table's are. Its cells are then as good as raw. Returns false for any other column.
bool ParsePlainColumn(absl::string_view message, WireColumn& column) {
  const std::optional<absl::string_view> name = TakeShortField(message, Column::kNameFieldNumber);
  if (!name || message.empty() || message[0] != Delimited(Column::kNumbersFieldNumber))
    return false;
  const char* numbers = message.data() + 1;
  const char* const end = message.data() + message.size();
  const uint64_t bytes = protozero::decode_varint(&numbers, end);
  if (bytes != end - numbers || bytes % sizeof(double) != 0) return false;
  column.name = *name;
  column.cells.message = {numbers, bytes};
  column.rows = bytes / sizeof(double);
  return true;
}

void ParseColumn(absl::string_view message, WireColumn& column) {
  if (ParsePlainColumn(message, column)) return;
  column.cells = {message, 0, Column::kNumbersFieldNumber};
  size_t texts = 0;
  WalkTexts(
      message, Column::kTextsFieldNumber, [&](absl::string_view) { ++texts; },
      [&](pbf_reader& reader) { ParseColumnField(message, reader, column); });
  AddCells(Element::kText, {message, 0, Column::kTextsFieldNumber}, texts, column);
  if (column.flaw) column.rows = 0;
}

}  // namespace

absl::Status ParsePredictRequest(const Limits& limits, Request& request) {
  for (pbf_reader reader = ReaderOf(request.bytes); reader.next();) {
    switch (reader.tag_and_type()) {
      case Delimited(PredictRequest::kModelFieldNumber):
        request.model = TakeBytes(reader);
        break;
      case Varint(PredictRequest::kVersionFieldNumber):
        request.version = reader.get_int64();
        break;
      case Delimited(PredictRequest::kIdFieldNumber):
        request.id = TakeBytes(reader);
        break;
      case Delimited(PredictRequest::kRowsFieldNumber):
        if (request.row_messages.size() == limits.rows) return TooManyRowsError(limits);
        request.row_messages.push_back(TakeBytes(reader));
        break;
      case Delimited(PredictRequest::kColumnsFieldNumber):
        if (request.columns.size() == limits.columns) return TooManyColumnsError(limits);
        ParseColumn(TakeBytes(reader), request.columns.emplace_back());
        break;
      case Varint(PredictRequest::kPartialFieldNumber):
        request.partial = reader.get_uint64() != 0;
        break;
      default:
        reader.skip();
    }
  }
  if (!request.row_messages.empty() && !request.columns.empty()) {
    return InputError("the request has both rows and columns. Send one or the other.");
  }
  return absl::OkStatus();
}

}  // namespace tabserve::server
