# A search over the preparation as well as the model.
data: {path: diabetes.csv}
target: target
pipeline:
  - {name: scale, standard_scaler: {}}
  - {name: expand, polynomial_features: {include_bias: false}}
  - {name: model, ridge: {}}
scoring: [rmse, r2]
search:
  space:
    scale: [standard_scaler, min_max_scaler]
    expand__degree: [1, 2, 3]
    model__alpha: [0.01, 0.1, 1, 10, 100, 1000]
