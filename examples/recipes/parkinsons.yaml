# The model must work for a new patient. Add --set group_by=null to see how it scores when it may
# recognize the patient instead.
data: {path: parkinsons_updrs.csv}
target: total_UPDRS
drop: [subject#, motor_UPDRS]  # motor_UPDRS is a part of the target
group_by: subject#
pipeline:
  - {name: model, gradient_boosting: {n_estimators: 200, early_stopping_rounds: 0}}
scoring: [rmse, r2]
