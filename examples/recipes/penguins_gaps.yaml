# Three ways with missing values, compared in one search.
data: {path: penguins.csv}
target: species
drop: [year]
pipeline:
  - {name: rows, passthrough: {}}
  - name: prep
    column_transformer:
      - {name: num, select: number, steps: [standard_scaler, {name: fill, passthrough: {}}]}
      - name: cat
        select: category
        steps: [{simple_imputer: {strategy: most_frequent}}, one_hot_encoder]
  - {name: model, random_forest: {n_estimators: 200}}
scoring: [f1_macro, accuracy]
search:
  space:
    - {rows: [drop_missing_rows]}
    - {prep__num__fill: [{simple_imputer: {strategy: median}}, knn_imputer]}
