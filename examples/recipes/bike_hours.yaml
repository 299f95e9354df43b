# Tomorrow's rentals cannot be learned from next week's. Add --set order_by=null to see how a
# shuffled split flatters.
data: {path: bike_hour.csv}
target: cnt
drop: [instant, dteday, casual, registered]  # casual + registered is the target
order_by: dteday
pipeline:
  - {name: model, gradient_boosting: {n_estimators: 300, early_stopping_rounds: 0}}
scoring: [rmse, r2]
