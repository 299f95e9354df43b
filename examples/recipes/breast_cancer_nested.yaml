# Two kinds of model in one search, with an outer loop for a score that the search cannot flatter.
data: {path: breast_cancer.csv}
target: target
positive_class: 0  # malignant
pipeline:
  - {name: scale, standard_scaler: {}}
  - {name: model, svc: {}}
scoring: [roc_auc, recall]
search:
  space:
    - {model__C: [0.1, 1, 10, 100], model__gamma: [0.001, 0.01, 0.1]}
    - {scale: [passthrough], model: [random_forest], model__max_depth: [4, 8, null]}
nested_cv: {n_splits: 5}
