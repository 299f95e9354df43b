#include "google/protobuf/text_format.h"
#include "inference/open_inference.pb.h"

#include "tabserve/v1/prediction.pb.h"
#include "tests/fuzz/fuzzer.h"

namespace tabserve::testing {
namespace {

constexpr char kColumns[] = R"pb(
  model: "toy"
  id: "a"
  columns {
    name: "age"
    numbers: [ 30, 99, 0 ]
    null_rows: 2
  }
  columns {
    name: "income"
    integers: [ 5, 300, -1 ]
  }
  columns {
    name: "city"
    texts: [ "Zürich", " paris", "Oslo" ]
  }
  columns {
    name: "plan"
    coded {
      dictionary: [ "1", "3.0" ]
      codes: [ 1, 0, 1 ]
    }
  }
  columns {
    name: "member"
    booleans: [ true, false, true ]
  }
  columns {
    name: "joined"
    coded {
      dictionary: "2024-05-31T14:30:00Z"
      codes: [ 0, 0, 0 ]
    }
  }
  columns {
    name: "note"
    texts: [ "", "x", "y" ]
  }
)pb";

constexpr char kRow[] = R"pb(
  rows {
    fields {
      key: "age"
      value { null_value: NULL_VALUE }
    }
    fields {
      key: "income"
      value { number_value: 5 }
    }
    fields {
      key: "city"
      value { string_value: "Paris" }
    }
    fields {
      key: "plan"
      value { number_value: 2 }
    }
    fields {
      key: "member"
      value { bool_value: true }
    }
    fields {
      key: "joined"
      value { string_value: "2024-05-31" }
    }
    fields {
      key: "note"
      value { string_value: "x" }
    }
    fields {
      key: "id"
      value { list_value {} }
    }
  }
)pb";

constexpr char kTensors[] = R"pb(
  model_name: "toy"
  inputs { name: "age" datatype: "FP16" shape: 2 }
  inputs {
    name: "income"
    datatype: "FP32"
    shape: 2
    contents { fp32_contents: [ 1, 2 ] }
  }
  inputs {
    name: "city"
    datatype: "BYTES"
    shape: [ 2, 1 ]
  }
  inputs {
    name: "plan"
    datatype: "INT32"
    shape: 2
    contents { int_contents: [ 1, 2 ] }
  }
  inputs { name: "member" datatype: "BOOL" shape: 2 }
  inputs {
    name: "joined"
    datatype: "BYTES"
    shape: 2
    contents { bytes_contents: [ "", "NaT" ] }
  }
  inputs {
    name: "note"
    datatype: "BYTES"
    shape: 2
    contents { bytes_contents: [ "x", "y" ] }
  }
  outputs { name: "predict" }
  raw_input_contents: [ "\0P\0Q", "\5\0\0\0Paris\4\0\0\0None", "\0\1" ]
)pb";

template <typename Message>
std::string Encoded(const std::string& text) {
  Message message;
  Require(google::protobuf::TextFormat::ParseFromString(text, &message), "a seed can be parsed");
  return message.SerializeAsString();
}

}  // namespace

std::vector<std::string> FuzzSeeds() {
  const std::string partial = "partial: true ";
  return {Encoded<v1::PredictRequest>(kColumns), Encoded<v1::PredictRequest>(partial + kColumns),
          Encoded<v1::PredictRequest>(kRow), Encoded<v1::PredictRequest>(partial + kRow + kRow),
          Encoded<inference::ModelInferRequest>(kTensors)};
}

}  // namespace tabserve::testing
