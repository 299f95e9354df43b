# The final grade from what is known at enrolment. With --set drop=[] the model also sees the two
# earlier grades, which nearly give the answer away.
data: {path: student_mat.csv}
target: G3
drop: [G1, G2]
pipeline:
  - {name: model, random_forest: {n_estimators: 300, max_features: 0.33}}
scoring: [rmse, r2]
