# One row in a hundred is a fraud. Resampling touches only the rows being fitted, never those that
# are scored. Add --set threshold=0.3 to trade precision for recall.
data: {path: creditcard_sample.csv}
target: Class
pipeline:
  - standard_scaler
  - {name: balance, passthrough: {}}
  - {name: model, random_forest: {}}
scoring: [average_precision, recall, precision]
search:
  space:
    - {model: [decision_tree]}
    - {balance: [passthrough, random_under_sampler, smote]}
    - {model__class_weight: [balanced]}
