# A boosting grid. 256 leaves are enough for a full tree of depth 8, so they never cap the depth.
data: {path: adult.csv}
target: income_bin
drop: [fnlwgt]
pipeline:
  - {name: model, gradient_boosting: {num_leaves: 256, early_stopping_rounds: 0}}
scoring: [roc_auc, log_loss]
search:
  space:
    model__n_estimators: [100, 200, 400]
    model__max_depth: [3, 5, 7]
    model__learning_rate: [0.05, 0.1, 0.2]
curves: {learning: true}
