# The specs of the stored artifacts, by name. Each takes the listed columns of the table in add.py.
imputers_ridge:
  target: number
  target_transform: log1p
  columns: [a, b, gappy, gappier, count, positive, price]
  pipeline:
    - column_transformer:
        - {name: knn, columns: [a, gappy], steps: [{knn_imputer: {weights: distance, add_indicator: true}}]}
        - name: iterative
          columns: [b, gappier]
          steps: [{iterative_imputer: {max_iter: 2, min_value: -2, max_value: 9, add_indicator: true}}]
        - {name: simple, columns: [count], steps: [{simple_imputer: {missing_values: 0, add_indicator: true}}]}
        - {name: plain, columns: [positive, price]}
    - ridge

numbers_linear_regression:
  target: number
  target_transform: log
  columns: [a, b, c, positive, count, noise]
  pipeline:
    - drop_missing_rows
    - column_transformer:
        - {name: poly, columns: [a, b], steps: [standard_scaler, polynomial_features]}
        - {name: bins, columns: [c], steps: [k_bins_discretizer]}
        - {name: rank, columns: [noise], steps: [{k_bins_discretizer: {encode: ordinal}}]}
        - name: functions
          columns: [positive, count]
          steps:
            - min_max_scaler: {clip: true}
            - function_transformer: {func: exp}
            - function_transformer: {func: sqrt}
            - function_transformer: {func: log}
            - function_transformer: {func: expm1}
            - function_transformer: {func: log1p}
            - polynomial_features: {interaction_only: true, include_bias: false}
    - linear_regression

encoders_logistic_regression:
  target: multiclass
  columns: [color, size, flag, city, count, member, grade]
  types: {grade: category}
  case_sensitive: [color]
  pipeline:
    - column_transformer:
        - name: hot
          columns: [city, count]
          steps: [{one_hot_encoder: {min_frequency: 5, handle_unknown: infrequent_if_exist}}]
        - {name: dropped, columns: [flag, member], steps: [simple_imputer, {one_hot_encoder: {drop: first}}]}
        - {name: order, columns: [size], steps: [{ordinal_encoder: {handle_unknown: error}}]}
        - {name: mean, columns: [color, grade], steps: [target_encoder]}
    - logistic_regression

# A linear model gives weight to every derived column, where a tree might use few.
derived_ridge_scores:
  target: binary
  columns: [a, b, gappy, positive, color, city, note, when, day]
  contract: {extra_columns: ignore}
  pipeline:
    - derive:
        sums: -a + b * 2 - b / 3 + b % 2 + positive ** 2
        rounded: abs(a) + floor(a) + ceil(b) + min(a, b) + max(a, b)
        curved: sqrt(positive) + exp(a) + log(positive) + log1p(positive)
        tests: (a < 0) + (a <= 1) + (b > 5) + (b >= 6) + (a == b) + (a != b)
        logic: (color == 'red' and not a > 0) or is_missing(city)
        chosen: where(is_missing(gappy + 1), 0, gappy)
    - regex_extract: {column: note, pattern: '^(\w+)', output: word}
    - regex_extract: {column: note, pattern: '(\d+)', output: digits, type: number}
    - datetime_parts:
        parts: [year, month, day, weekday, hour, weekend, holiday, minute, quarter, day_of_year]
        holidays: ["2018-06-24"]
    - column_transformer:
        - {name: num, select: number, steps: [simple_imputer, standard_scaler]}
        - {name: word, columns: [word], steps: [one_hot_encoder]}
    - ridge

selectors_calibrated:
  target: binary
  columns: [a, b, c, positive, noise, count, price]
  calibration: isotonic
  threshold: 0.4
  pipeline:
    - select_k_best: {k: 6}
    - select_percentile: {percentile: 90}
    - select_from_model: {estimator: ridge, threshold: 0, max_features: 4}
    - rfe: {estimator: ridge, n_features_to_select: 3}
    - sequential_feature_selector: {estimator: logistic_regression, n_features_to_select: 2}
    - logistic_regression

resampled_k_neighbors:
  target: multiclass
  columns: [a, b, c, color]
  pipeline:
    - column_transformer:
        - {name: num, select: number}
        - {name: cat, select: category, steps: [one_hot_encoder]}
    - smote
    - k_neighbors: {weights: distance, p: 1}

k_neighbors_number: {target: number, columns: [a, c], pipeline: [k_neighbors]}

svc_rbf: {target: multiclass, columns: [a, b, c], pipeline: [standard_scaler, svc]}
svc_poly: {target: binary, columns: [a, c], pipeline: [{svc: {kernel: poly, coef0: 1, probability: true}}]}
svc_linear: {target: multiclass, columns: [a, c], calibration: sigmoid, pipeline: [{svc: {kernel: linear}}]}

decision_tree: {target: binary, columns: [a, gappier, city], pipeline: [{decision_tree: {max_depth: 4}}]}

random_forest:
  target: multiclass
  columns: [a, b, gappy, city]
  pipeline: [{random_forest: {n_estimators: 3, max_depth: 3}}]

boosting_classes:
  target: multiclass
  columns: [a, b, gappy, color]
  pipeline: [{gradient_boosting: {n_estimators: 3, early_stopping_rounds: 0, min_child_samples: 5, num_leaves: 6}}]

boosting_counts:
  target: count
  task: regression
  columns: [flag, city]
  pipeline:
    - gradient_boosting:
        {objective: poisson, n_estimators: 3, early_stopping_rounds: 0, min_child_samples: 5, target_statistics_above: 4}
