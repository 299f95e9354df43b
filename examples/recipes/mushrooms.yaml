# One-hot columns and a forest, against boosting on the categories as they are.
data: {path: mushrooms.csv}
target: class
positive_class: p
pipeline:
  - {name: encode, one_hot_encoder: {}}
  - {name: model, random_forest: {}}
scoring: [log_loss, recall, accuracy]
search:
  space:
    - {model: [random_forest]}
    - {encode: [passthrough], model: [gradient_boosting]}
