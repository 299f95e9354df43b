# For `promtool test rules`. Each case lists every alert that fires, so it also shows which do not.
# A series such as 0+60x60 grows by 60 a minute for an hour.
rule_files: [../../deploy/chart/monitoring/rules.yaml]
evaluation_interval: 1m
group_eval_order: [tabserve.records, tabserve.serving, tabserve.data, tabserve.canary]

tests:
  - name: rates add up the replicas, and an idle version has none
    interval: 1m
    input_series:
      - {series: 'tabserve_rows_total{instance="a", version="1"}', values: 0+900x30}
      - {series: 'tabserve_rows_total{instance="b", version="1"}', values: 0+60x30}
      - {series: 'tabserve_rows_total{instance="a", version="2"}', values: 7x30}
      - series: tabserve_unknown_categories_total{instance="a", version="1", column="city"}
        values: 0+60x30
      - series: tabserve_unknown_categories_total{instance="b", version="1", column="city"}
        values: 0+60x30
      - series: tabserve_unknown_categories_total{instance="a", version="2", column="city"}
        values: 7x30
      - series: tabserve_unknown_categories_total{instance="a", version="1", column="plan"}
        values: 0+30x30
      - series: tabserve_missing_values_total{instance="a", version="1", column="age"}
        values: 0+240x30
    promql_expr_test:
      - expr: round(1000 * column:tabserve_unknown_categories_per_row:ratio_rate5m)
        eval_time: 10m
        exp_samples:
          - {labels: '{version="1", column="city"}', value: 125}
          - {labels: '{version="1", column="plan"}', value: 31}
      - expr: round(1000 * column:tabserve_missing_values_per_row:ratio_rate5m)
        eval_time: 10m
        exp_samples: [{labels: '{version="1", column="age"}', value: 250}]
      - expr: &firing count without (alertstate, severity) (ALERTS{alertstate="firing"})
        eval_time: 10m
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="TabserveUnknownCategories", version="1", column="city"}', value: 1}

  - name: latency
    interval: 1m
    input_series:
      - {series: 'tabserve_request_duration_seconds_bucket{model="m", le="0.1"}', values: 0+90x20}
      - {series: 'tabserve_request_duration_seconds_bucket{model="m", le="1"}', values: 0+100x20}
      - {series: 'tabserve_request_duration_seconds_bucket{model="m", le="+Inf"}', values: 0+100x20}
      - {series: 'tabserve_request_duration_seconds_bucket{model="idle", le="1"}', values: 5x20}
      - {series: 'tabserve_request_duration_seconds_bucket{model="idle", le="+Inf"}', values: 5x20}
    promql_expr_test:
      - expr: round(1000 * version:tabserve_request_duration_seconds:p50_5m)
        eval_time: 10m
        exp_samples: [{labels: '{model="m"}', value: 56}]
      - expr: round(1000 * version:tabserve_request_duration_seconds:p90_5m)
        eval_time: 10m
        exp_samples: [{labels: '{model="m"}', value: 100}]
      - expr: round(1000 * version:tabserve_request_duration_seconds:p99_5m)
        eval_time: 10m
        exp_samples: [{labels: '{model="m"}', value: 910}]
      - expr: *firing
        eval_time: 15m
        exp_samples: [{labels: '{alertname="TabserveSlow", model="m"}', value: 1}]

  - name: errors count against the whole job, and refusals against their model
    interval: 1m
    input_series:
      - {series: 'tabserve_requests_total{job="j", model="m", code="OK"}', values: 0+900x20}
      - {series: 'tabserve_requests_total{job="j", model="m", code="INVALID_ARGUMENT"}', values: 0+9x20}
      - {series: 'tabserve_requests_total{job="j", model="n", code="OK"}', values: 0+45x20}
      - {series: 'tabserve_requests_total{job="j", model="n", code="INVALID_ARGUMENT"}', values: 0+5x20}
      - {series: 'tabserve_requests_total{job="j", code="NOT_FOUND"}', values: 0+1x20}
      - {series: 'tabserve_requests_total{job="j", code="RESOURCE_EXHAUSTED"}', values: 0+40x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="TabserveErrors", job="j", code="RESOURCE_EXHAUSTED"}', value: 1}
          - {labels: '{alertname="TabserveRefusals", job="j", model="n"}', value: 1}

  - name: drift counts only while there is traffic
    interval: 1m
    input_series:
      - {series: 'tabserve_rows_total{model="m"}', values: 0+60x40}
      - {series: 'tabserve_feature_drift_psi{model="m", column="age"}', values: 0.4x40}
      - {series: 'tabserve_feature_drift_psi{model="m", column="city"}', values: 0.2x40}
      - {series: 'tabserve_rows_total{model="idle"}', values: 900x40}
      - {series: 'tabserve_feature_drift_psi{model="idle", column="age"}', values: 0.9x40}
    promql_expr_test:
      - expr: *firing
        eval_time: 35m
        exp_samples: [{labels: '{alertname="TabserveDrift", model="m", column="age"}', value: 1}]

  - name: a failed load fires until it is put right, and a brief one does not
    interval: 1m
    input_series:
      - {series: 'tabserve_model_load_failing{job="j", model="m"}', values: 1x120 0x9}
      - {series: 'tabserve_model_info{job="j", model="m", role="live"}', values: 1x130}
      - {series: 'tabserve_model_load_failing{job="j", model="n"}', values: 0x118 1 1 0x9}
      - {series: 'tabserve_model_info{job="j", model="n", role="live"}', values: 1x130}
    promql_expr_test:
      - expr: *firing
        eval_time: 2h
        exp_samples: [{labels: '{alertname="TabserveLoadFailed", job="j", model="m"}', value: 1}]
      - {expr: *firing, eval_time: 2h2m}
    alert_rule_test:
      - alertname: TabserveLoadFailed
        eval_time: 2h
        exp_alerts:
          - exp_labels: {job: j, model: m, severity: warning}
            exp_annotations:
              summary: 1 server(s) of j cannot load m.
              description: >-
                They serve the last good state, which a restart would lose. The load_failed line of
                the log names the file. Put it right, or `tabserve rollback` the promotion that
                named it.

  - name: a server that is down, one with no model, and a model that never loaded
    interval: 1m
    input_series:
      - {series: 'up{job="shop/tabserve", instance="down"}', values: 0x10}
      - {series: 'up{job="database", instance="down"}', values: 0x10}
      - {series: 'up{job="shop/tabserve", instance="a"}', values: 1x10}
      - {series: 'tabserve_requests_total{job="empty", instance="a", code="OK"}', values: 0x10}
      - {series: 'tabserve_requests_total{job="j", instance="a", code="OK"}', values: 0x10}
      - {series: 'tabserve_model_info{job="j", instance="a", model="m", role="live"}', values: 1x10}
      - {series: 'tabserve_model_load_failing{job="j", instance="a", model="m"}', values: 0x10}
      - {series: 'tabserve_model_load_failing{job="j", instance="a", model="n"}', values: 1x10}
    promql_expr_test:
      - expr: *firing
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="TabserveDown", job="shop/tabserve", instance="down"}', value: 1}
          - {labels: '{alertname="TabserveNoLiveModel", job="empty"}', value: 1}
          - {labels: '{alertname="TabserveNoLiveModel", job="j", model="n"}', value: 1}
          - {labels: '{alertname="TabserveLoadFailed", job="j", model="n"}', value: 1}

  - name: a model that vanishes, unlike one that moves to a new version and pod
    interval: 1m
    input_series:
      - {series: 'tabserve_model_info{model="gone", role="live"}', values: 1x9 stale}
      - series: tabserve_model_info{model="m", instance="a", version="1", role="live"}
        values: 1x9 stale
      - series: tabserve_model_info{model="m", instance="b", version="2", role="live"}
        values: _x10 1x70
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples: [{labels: '{alertname="TabserveModelGone", model="gone"}', value: 1}]
      - {expr: *firing, eval_time: 75m}

  - name: a canary that is worse in every way
    interval: 1m
    input_series:
      - &live {series: 'tabserve_model_info{model="m", version="1", role="live"}', values: 1x45}
      - &canary {series: 'tabserve_model_info{model="m", version="2", role="canary"}', values: 1x45}
      - {series: 'tabserve_requests_total{model="m", version="1", code="OK"}', values: 0+900x45}
      - {series: 'tabserve_requests_total{model="m", version="1", code="INVALID_ARGUMENT"}', values: 0x45}
      - &answers {series: 'tabserve_requests_total{model="m", version="2", code="OK"}', values: 0+96x45}
      - &refusals
        series: tabserve_requests_total{model="m", version="2", code="INVALID_ARGUMENT"}
        values: 0+4x45
      - &rows {series: 'tabserve_rows_total{model="m", version="1"}', values: 0+900x45}
      - &rare {series: 'tabserve_predictions_total{model="m", version="1", class="yes"}', values: 0+90x45}
      - {series: 'tabserve_rows_total{model="m", version="2"}', values: 0+96x45}
      - {series: 'tabserve_predictions_total{model="m", version="2", class="yes"}', values: 0+48x45}
      - series: tabserve_request_duration_seconds_bucket{model="m", version="1", le="0.01"}
        values: 0+900x45
      - series: tabserve_request_duration_seconds_bucket{model="m", version="1", le="+Inf"}
        values: 0+900x45
      - series: tabserve_request_duration_seconds_bucket{model="m", version="2", le="0.1"}
        values: 0+100x45
      - series: tabserve_request_duration_seconds_bucket{model="m", version="2", le="+Inf"}
        values: 0+100x45
    promql_expr_test:
      - expr: *firing
        eval_time: 45m
        exp_samples:
          - {labels: '{alertname="TabserveCanaryFails", model="m"}', value: 1}
          - {labels: '{alertname="TabserveCanarySlow", model="m"}', value: 1}
          - labels: '{alertname="TabserveCanaryPredictsDifferently", model="m", class="yes"}'
            value: 1

  - name: a canary that fails as often as the live version, is still quick, and has had few rows
    interval: 1m
    input_series:
      - *live
      - *canary
      - {series: 'tabserve_requests_total{model="m", version="1", code="OK"}', values: 0+960x45}
      - series: tabserve_requests_total{model="m", version="1", code="INVALID_ARGUMENT"}
        values: 0+40x45
      - *answers
      - *refusals
      - *rows
      - *rare
      - {series: 'tabserve_rows_total{model="m", version="2"}', values: 0+2x45}
      - {series: 'tabserve_predictions_total{model="m", version="2", class="yes"}', values: 0+1x45}
      - series: tabserve_request_duration_seconds_bucket{model="m", version="1", le="0.0001"}
        values: 0+900x45
      - series: tabserve_request_duration_seconds_bucket{model="m", version="1", le="+Inf"}
        values: 0+900x45
      - series: tabserve_request_duration_seconds_bucket{model="m", version="2", le="0.001"}
        values: 0+100x45
      - series: tabserve_request_duration_seconds_bucket{model="m", version="2", le="+Inf"}
        values: 0+100x45
    promql_expr_test:
      - {expr: *firing, eval_time: 45m}
