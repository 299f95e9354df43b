# Three classes from numbers and categories, with gaps in both.
name: penguins
data: {path: penguins.csv}
target: species
drop: [year]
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
  - {name: model, logistic_regression: {C: 1.0}}
scoring: [f1_macro, accuracy]
