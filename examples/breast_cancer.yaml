# Two classes, with a grid search. Each fold refits the imputers, the scaler and the encoder.
name: breast_cancer
data: {path: breast_cancer.csv}
target: diagnosis
positive_class: malignant
pipeline:
  - name: prep
    column_transformer:
      - name: num
        select: number
        steps: [{simple_imputer: {strategy: median}}, standard_scaler]
      - name: cat
        select: category
        steps:
          - simple_imputer: {strategy: most_frequent}
          - one_hot_encoder: {handle_unknown: ignore}
  - {name: model, logistic_regression: {max_iter: 2000}}
holdout: {fraction: 0.2}
cv: {kind: stratified_kfold, n_splits: 5, shuffle: true}
scoring: [roc_auc]
search:
  method: grid
  space:
    - {model__C: [0.01, 0.1, 1, 10, 100], model__class_weight: [null, balanced]}
