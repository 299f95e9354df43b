#include "tests/support/toy_model.h"

#include <stdexcept>

#include "google/protobuf/text_format.h"

#include "tabserve/runtime/artifact/artifact.h"

namespace tabserve::testing {
namespace {

constexpr char kToy[] = R"pb(
  name: "toy"
  target: "churned"
  lineage: '{"seed": 42}'
  pipeline {
    contract {
      columns { name: "age" min: 18 max: 90 }
      columns { name: "income" min: 0 max: 1000 }
      columns {
        name: "city"
        type: CATEGORY
        categories { values: [ "Paris", "Zürich", "nan" ] }
        missing_markers: "?"
      }
      columns {
        name: "plan"
        type: CATEGORY
        categories {
          kind: NUMBERS
          values: [ "1", "2", "3" ]
        }
      }
      columns {
        name: "member"
        type: CATEGORY
        categories {
          kind: BOOLEANS
          values: [ "false", "true" ]
        }
      }
      columns { name: "joined" type: DATETIME min: 0 max: 2e9 }
      columns { name: "note" type: TEXT }
      ignored_columns: "id"
    }
    steps {
      column_transformer {
        branches {
          fields: 0
          steps { simple_imputer { fill_numbers: 40 } }
        }
        branches {
          fields: 1
          steps { require_complete { fields: 0 } }
        }
        branches {
          fields: [ 2, 3, 4 ]
          steps { simple_imputer { fill_categories: [ "Paris", "1", "false" ] } }
          steps {
            one_hot_encoder {
              groups {
                indicators: [ "Paris", "Zürich", "nan" ]
                positions: [ 0, 1, 2 ]
                unknown_position: -1
              }
              groups {
                indicators: [ "1", "2", "3" ]
                positions: [ 0, 1, 2 ]
              }
              groups {
                indicators: "true"
                positions: [ -1, 0 ]
                unknown_position: -1
              }
            }
          }
        }
      }
    }
    model { linear_model { coefficients: [ 0.01, -0.002, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7 ] } }
    output {
      classes: [ "no", "yes" ]
      positive_class: 1
      link: SIGMOID
    }
  }
  profile {
    columns {
      edges: 40
      counts: [ 50, 50, 0, 0 ]
    }
    columns { counts: [ 100, 0, 0 ] }
    columns {
      codes: 0
      counts: [ 60, 40, 0, 0 ]
    }
    columns { counts: [ 100, 0, 0 ] }
    columns { counts: [ 100, 0, 0 ] }
    columns { counts: [ 100, 0, 0 ] }
    columns { counts: [ 100, 0, 0 ] }
  }
)pb";

}  // namespace

fitted::Artifact ToyModel(double intercept) {
  fitted::Artifact artifact;
  if (!google::protobuf::TextFormat::ParseFromString(kToy, &artifact)) {
    throw std::logic_error("the toy artifact does not parse");
  }
  artifact.mutable_pipeline()->mutable_model()->mutable_linear_model()->add_intercepts(intercept);
  return artifact;
}

std::string FileBytes(fitted::Artifact artifact) { return EncodeArtifact(artifact).value(); }

}  // namespace tabserve::testing
