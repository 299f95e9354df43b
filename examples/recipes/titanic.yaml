# Derived columns: callers send Name, SibSp and Parch, and the server does the rest.
data: {path: titanic.csv}
target: Survived
drop: [PassengerId, Ticket, Cabin]
types: {Name: text, Pclass: category}
pipeline:
  - derive: {FamilySize: SibSp + Parch + 1}
  - regex_extract: {column: Name, pattern: ', ([^.]+)\.', output: Title}
  - name: prep
    column_transformer:
      - {name: num, columns: [Age, Fare, FamilySize], steps: [{simple_imputer: {strategy: median}}]}
      - name: cat
        select: category
        steps: [{simple_imputer: {strategy: most_frequent}}, {one_hot_encoder: {min_frequency: 5}}]
  - {name: model, random_forest: {n_estimators: 300}}
scoring: [roc_auc, accuracy]
search:
  space: {model__max_depth: [5, 10, null], model__min_samples_split: [2, 5, 10]}
