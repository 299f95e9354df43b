# Which model finds the most leavers while six in ten of its alarms are right? Each fold tunes its
# own threshold, so the recall that picks the winner is one that the threshold never saw.
data: {path: telco_churn.csv}
target: Churn
drop: [customerID]
pipeline:
  - name: prep
    column_transformer:
      - {name: num, select: number, steps: [{simple_imputer: {strategy: median}}, standard_scaler]}
      - {name: cat, select: category, steps: [one_hot_encoder]}
  - {name: model, logistic_regression: {}}
threshold: {min_precision: 0.6}
scoring: [recall, precision, roc_auc]
search:
  space:
    model:
      - logistic_regression
      - random_forest: {min_samples_leaf: 10}
      - gradient_boosting: {num_leaves: 8}
