// inference.ModelInferRequest.
#include <algorithm>
#include <array>

#include "absl/strings/numbers.h"
#include "inference/open_inference.pb.h"

#include "tabserve/base/status.h"
#include "tabserve/base/text.h"
#include "tabserve/server/wire/fields.h"
#include "tabserve/server/wire/parse.h"

namespace tabserve::server {
namespace {

using inference::ModelInferRequest;
using Contents = inference::InferTensorContents;
using Input = ModelInferRequest::InferInputTensor;

struct Datatype {
  absl::string_view name;
  Element element;
  // The least that an element takes in the raw form.
  size_t raw_bytes;
  // Its field among the typed contents, or 0 if it has none.
  uint32_t field;
  WireType wire_type = WireType::varint;
};

constexpr Datatype kDatatypes[] = {
    {"BYTES", Element::kText, 4, Contents::kBytesContentsFieldNumber},
    {"FP64", Element::kDouble, 8, Contents::kFp64ContentsFieldNumber, WireType::fixed64},
    {"INT64", Element::kInt64, 8, Contents::kInt64ContentsFieldNumber},
    {"FP32", Element::kFloat, 4, Contents::kFp32ContentsFieldNumber, WireType::fixed32},
    {"INT32", Element::kInt32, 4, Contents::kIntContentsFieldNumber},
    {"BOOL", Element::kBool, 1, Contents::kBoolContentsFieldNumber},
    {"INT8", Element::kInt8, 1, Contents::kIntContentsFieldNumber},
    {"INT16", Element::kInt16, 2, Contents::kIntContentsFieldNumber},
    {"UINT8", Element::kUint8, 1, Contents::kUintContentsFieldNumber},
    {"UINT16", Element::kUint16, 2, Contents::kUintContentsFieldNumber},
    {"UINT32", Element::kUint32, 4, Contents::kUintContentsFieldNumber},
    {"UINT64", Element::kUint64, 8, Contents::kUint64ContentsFieldNumber},
    {"FP16", Element::kFloat16, 2, 0},
    {"BF16", Element::kBfloat16, 2, 0},
};

struct Tensor {
  absl::string_view message;
  absl::string_view name;
  absl::string_view datatype;
  size_t rank = 0;
  std::array<int64_t, 2> shape = {0, 1};
  bool has_contents = false;
  // MLServer's form for a column of mixed Python objects, whose texts would arrive in quotes.
  bool holds_json = false;
};

// The last value of a text field, which is the one that counts.
absl::string_view TextOf(const FieldPath& path) {
  absl::string_view last;
  ForEachText(path, [&](absl::string_view text) { last = text; });
  return last;
}

void ParseParameter(absl::string_view entry, Tensor& tensor) {
  constexpr uint32_t kKey = 1;
  constexpr uint32_t kValue = 2;
  if (TextOf({entry, 0, kKey}) != "content_type") return;
  tensor.holds_json =
      TextOf({entry, kValue, inference::InferParameter::kStringParamFieldNumber}) == "pd_json";
}

void ParseShape(absl::string_view run, Tensor& tensor) {
  ForEachVarintIn(run, [&](uint64_t size) {
    if (tensor.rank < tensor.shape.size()) tensor.shape[tensor.rank] = static_cast<int64_t>(size);
    ++tensor.rank;
  });
}

bool HasElements(absl::string_view contents) {
  for (pbf_reader reader = ReaderOf(contents); reader.next();) {
    if (reader.tag_and_type() == Delimited(Contents::kBytesContentsFieldNumber)) return true;
    const Datatype* type = std::ranges::find(kDatatypes, reader.tag(), &Datatype::field);
    if (type == std::end(kDatatypes) || type->element == Element::kText) {
      reader.skip();
    } else if (!TakeRun(reader, type->wire_type).empty()) {
      return true;
    }
  }
  return false;
}

Tensor ParseTensor(absl::string_view message) {
  Tensor tensor{.message = message};
  for (pbf_reader reader = ReaderOf(message); reader.next();) {
    switch (reader.tag_and_type()) {
      case Delimited(Input::kNameFieldNumber):
        tensor.name = TakeBytes(reader);
        break;
      case Delimited(Input::kDatatypeFieldNumber):
        tensor.datatype = TakeBytes(reader);
        break;
      case Delimited(Input::kShapeFieldNumber):
      case Varint(Input::kShapeFieldNumber):
        ParseShape(TakeRun(reader, WireType::varint), tensor);
        break;
      case Delimited(Input::kParametersFieldNumber):
        ParseParameter(TakeBytes(reader), tensor);
        break;
      case Delimited(Input::kContentsFieldNumber):
        tensor.has_contents |= HasElements(TakeBytes(reader));
        break;
      default:
        reader.skip();
    }
  }
  return tensor;
}

bool HoldsRows(const FieldPath& cells, const Datatype& type, size_t rows) {
  if (cells.field == 0) {
    const size_t room = cells.message.size() / type.raw_bytes;
    return type.element == Element::kText
               ? rows <= room
               : rows == room && cells.message.size() % type.raw_bytes == 0;
  }
  if (type.element != Element::kText) return CountNumbers(cells, type.wire_type) == rows;
  size_t texts = 0;
  ForEachText(cells, [&](absl::string_view) { ++texts; });
  return texts == rows;
}

// Fills in the column, or returns why it cannot be read.
std::optional<WireColumn::Flaw> Locate(const Tensor& tensor, absl::string_view raw,
                                       WireColumn& column) {
  const Datatype* type = std::ranges::find(kDatatypes, tensor.datatype, &Datatype::name);
  if (type == std::end(kDatatypes)) {
    return {{Violation::kWrongType, absl::StrCat("the datatype ", Quote(tensor.datatype),
                                                 " is unknown. Use FP64, INT64, BOOL or BYTES.")}};
  }
  if (tensor.holds_json) {
    return {{Violation::kWrongType, "its cells are JSON (pd_json). Send numbers or plain text."}};
  }
  if (tensor.has_contents && type->field == 0) {
    return {{Violation::kWrongType, absl::StrCat(type->name, " can only be sent raw.")}};
  }
  if (tensor.rank < 1 || tensor.rank > 2 || tensor.shape[0] < 0 || tensor.shape[1] != 1) {
    return {{Violation::kLengthMismatch,
             "its shape must be [N] or [N, 1]. Send one tensor for each column."}};
  }
  const auto rows = static_cast<size_t>(tensor.shape[0]);
  column.cells = tensor.has_contents
                     ? FieldPath{tensor.message, Input::kContentsFieldNumber, type->field}
                     : FieldPath{raw};
  if (!HoldsRows(column.cells, *type, rows)) {
    return {
        {Violation::kLengthMismatch,
         absl::StrCat("its data is not the ", Counted(rows, absl::StrCat(type->name, " element")),
                      " that its shape calls for.")}};
  }
  column.element = type->element;
  column.rows = rows;
  return std::nullopt;
}

// The raw contents may come before or after the tensors, so these are parsed once all is read.
absl::Status ParseTensors(Request& request) {
  size_t raw_wanted = 0;
  for (WireColumn& column : request.columns) {
    const Tensor tensor = ParseTensor(column.cells.message);
    absl::string_view raw;
    // KServe's client mixes both forms in one request.
    if (!tensor.has_contents && raw_wanted++ < request.raw_contents.size()) {
      raw = request.raw_contents[raw_wanted - 1];
    }
    column.name = tensor.name;
    if (std::optional<WireColumn::Flaw> flaw = Locate(tensor, raw, column)) {
      column.flaw = std::make_unique<WireColumn::Flaw>(*std::move(flaw));
    }
  }
  if (request.raw_contents.empty() || request.raw_contents.size() == raw_wanted) {
    return absl::OkStatus();
  }
  return InputError("the request has ", request.raw_contents.size(), " raw_input_contents for ",
                    Counted(raw_wanted, "input"), " without contents. Send one for each.");
}

}  // namespace

int64_t InferVersion(absl::string_view text) {
  int64_t version = 0;
  return text.empty() || absl::SimpleAtoi(text, &version) ? version : -1;
}

absl::Status ParseInferRequest(const Limits& limits, Request& request) {
  using Output = ModelInferRequest::InferRequestedOutputTensor;
  for (pbf_reader reader = ReaderOf(request.bytes); reader.next();) {
    switch (reader.tag_and_type()) {
      case Delimited(ModelInferRequest::kModelNameFieldNumber):
        request.model = TakeBytes(reader);
        break;
      case Delimited(ModelInferRequest::kModelVersionFieldNumber):
        request.version = InferVersion(TakeBytes(reader));
        break;
      case Delimited(ModelInferRequest::kIdFieldNumber):
        request.id = TakeBytes(reader);
        break;
      case Delimited(ModelInferRequest::kInputsFieldNumber):
        request.columns.emplace_back().cells.message = TakeBytes(reader);
        break;
      case Delimited(ModelInferRequest::kOutputsFieldNumber):
        request.wanted_outputs.push_back(TextOf({TakeBytes(reader), 0, Output::kNameFieldNumber}));
        break;
      case Delimited(ModelInferRequest::kRawInputContentsFieldNumber):
        request.raw_contents.push_back(TakeBytes(reader));
        break;
      default:
        reader.skip();
    }
    if (std::max({request.columns.size(), request.raw_contents.size(),
                  request.wanted_outputs.size()}) > limits.columns) {
      return TooManyColumnsError(limits);
    }
  }
  return ParseTensors(request);
}

}  // namespace tabserve::server
