# Regression on numbers alone, so the steps need no column_transformer.
name: diabetes
data: {path: diabetes.csv}
target: progression
pipeline:
  - standard_scaler
  - {name: model, ridge: {alpha: 1.0}}
scoring: [rmse, r2]
search:
  method: grid
  space:
    - {model__alpha: [0.01, 0.1, 1, 10, 100, 1000]}
