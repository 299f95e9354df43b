# Prometheus rules for the chart and for Compose. A job is one set of replicas, and its name must
# contain "tabserve". An alert's threshold ends its expression, where the chart can replace it.
groups:
  - name: tabserve.records
    rules:
      - record: version:tabserve_rows:rate5m
        expr: sum by (namespace, job, model, version) (rate(tabserve_rows_total[5m]))
      - record: code:tabserve_requests:rate5m
        expr: sum by (namespace, job, model, version, code) (rate(tabserve_requests_total[5m]))
      - record: version:tabserve_requests:rate5m
        expr: sum without (code) (code:tabserve_requests:rate5m)
      - record: version:tabserve_failures_per_request:ratio_rate5m
        expr: |
          sum without (code) (code:tabserve_requests:rate5m{code!="OK"})
            / (version:tabserve_requests:rate5m > 0)

      - record: column:tabserve_unknown_categories_per_row:ratio_rate5m
        expr: |
          sum by (namespace, job, model, version, column) (
            rate(tabserve_unknown_categories_total[5m])
          ) / ignoring (column) group_left () (version:tabserve_rows:rate5m > 0)
      - record: column:tabserve_missing_values_per_row:ratio_rate5m
        expr: |
          sum by (namespace, job, model, version, column) (rate(tabserve_missing_values_total[5m]))
            / ignoring (column) group_left () (version:tabserve_rows:rate5m > 0)

      - record: version:tabserve_request_duration_seconds_bucket:rate5m
        expr: |
          sum by (namespace, job, model, version, le) (
            rate(tabserve_request_duration_seconds_bucket[5m])
          )
      # With no requests a quantile is NaN, which `>= 0` drops.
      - record: version:tabserve_request_duration_seconds:p50_5m
        expr: histogram_quantile(0.5, version:tabserve_request_duration_seconds_bucket:rate5m) >= 0
      - record: version:tabserve_request_duration_seconds:p90_5m
        expr: histogram_quantile(0.9, version:tabserve_request_duration_seconds_bucket:rate5m) >= 0
      - record: version:tabserve_request_duration_seconds:p99_5m
        expr: histogram_quantile(0.99, version:tabserve_request_duration_seconds_bucket:rate5m) >= 0

      # For each version that has had 1,000 rows in that time, so that chance plays little part.
      - record: class:tabserve_predictions_per_row:ratio_rate30m
        expr: |
          sum by (namespace, job, model, version, class) (increase(tabserve_predictions_total[30m]))
            / ignoring (class) group_left ()
          (sum by (namespace, job, model, version) (increase(tabserve_rows_total[30m])) >= 1000)
      - record: version:tabserve_model_info:max
        expr: max by (namespace, job, model, version, role) (tabserve_model_info)

  - name: tabserve.serving
    rules:
      - alert: TabserveDown
        expr: up{job=~".*tabserve.*"} == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} of {{ $labels.job }} cannot be scraped."
          description: >-
            Read the end of its log: a server that can load no model exits and names the file. If it
            was killed for memory, raise its limit. If it is running, check the network policy.

      # A server with no model at all, or with one that has never loaded.
      - alert: TabserveNoLiveModel
        expr: |
          count by (namespace, job) (
            tabserve_requests_total{model="", code="OK"}
              unless on (namespace, job, instance) tabserve_model_info
          )
          or
          count by (namespace, job, model) (
            tabserve_model_load_failing{model!=""}
              unless on (namespace, job, instance, model) tabserve_model_info{role="live"}
          )
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $value }} server(s) of {{ $labels.job }} have no live
            {{ with $labels.model }}version of {{ . }}{{ else }}model{{ end }}.
          description: >-
            Callers get NOT_FOUND or cannot connect. Check that the repository is mounted, and look
            for load_failed in the log. Then train a version, or `tabserve promote` a sound one.

      - alert: TabserveModelGone
        expr: |
          max by (namespace, job, model) (max_over_time(tabserve_model_info{role="live"}[1h]))
            unless on (namespace, job, model) tabserve_model_info{role="live"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "No server of {{ $labels.job }} serves {{ $labels.model }} any more."
          description: >-
            Check that the servers are running and that the model's folder is still there. If it was
            retired on purpose, this ends an hour after it was last served.

      - alert: TabserveLoadFailed
        expr: sum by (namespace, job, model) (tabserve_model_load_failing) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value }} server(s) of {{ $labels.job }} cannot load
            {{ or $labels.model "the repository" }}.
          description: >-
            They serve the last good state, which a restart would lose. The load_failed line of the
            log names the file. Put it right, or `tabserve rollback` the promotion that named it.

      # By job, because a request that is refused unread, or names no known model, has no model.
      - alert: TabserveErrors
        expr: |
          sum by (namespace, job, code) (code:tabserve_requests:rate5m{code!~"OK|INVALID_ARGUMENT"})
            / ignoring (code) group_left sum by (namespace, job) (version:tabserve_requests:rate5m)
            > 0.01
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the requests to {{ $labels.job }} end in
            {{ $labels.code }}.
          description: >-
            For RESOURCE_EXHAUSTED or DEADLINE_EXCEEDED, add replicas, or raise the limit that the
            callers' errors name. For NOT_FOUND, callers name a model or version that is not loaded.

      - alert: TabserveRefusals
        expr: |
          sum by (namespace, job, model) (
            code:tabserve_requests:rate5m{model!="", code="INVALID_ARGUMENT"}
          ) / sum by (namespace, job, model) (version:tabserve_requests:rate5m) > 0.05
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the requests for {{ $labels.model }} break its
            contract.
          description: >-
            The request_refused lines of the log give the reasons and columns. If this began with a
            promotion, `tabserve rollback`. Otherwise a caller has changed what it sends.

      - alert: TabserveSlow
        expr: version:tabserve_request_duration_seconds:p99_5m{model!=""} > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            One request in a hundred for {{ $labels.model }} version {{ $labels.version }} takes
            over {{ $value | humanizeDuration }}.
          description: >-
            If the servers' CPU is busy or throttled, add replicas. Otherwise see on the dashboard
            whether requests have more rows than before, or a new version costs more.

  - name: tabserve.data
    rules:
      - alert: TabserveUnknownCategories
        expr: column:tabserve_unknown_categories_per_row:ratio_rate5m > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the rows for {{ $labels.model }} version
            {{ $labels.version }} have a {{ $labels.column }} that training did not see.
          description: >-
            To see the values, run the server with --unknown-values 10 and use `tabserve-client
            describe`. Correct the caller if they are misspelt, and retrain if they are new.

      # The index keeps its last value when traffic stops, so idle servers are left out.
      - alert: TabserveDrift
        expr: |
          avg by (namespace, job, model, version, column) (
            tabserve_feature_drift_psi and ignoring (column) rate(tabserve_rows_total[15m]) > 0
          ) > 0.25
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.column }} has drifted from what {{ $labels.model }} version
            {{ $labels.version }} was trained on (PSI {{ $value | printf "%.2f" }}).
          description: >-
            Look for a changed unit or default in the caller. If the change is real, run `tabserve
            evaluate` on recent labelled rows, and retrain if the score has fallen.

  # The server never learns the true labels, so these cannot see accuracy. The gate checks that.
  - name: tabserve.canary
    rules:
      - alert: TabserveCanaryFails
        expr: |
          max by (namespace, job, model) (
            version:tabserve_failures_per_request:ratio_rate5m
              and ignoring (role) version:tabserve_model_info:max{role="canary"}
          ) - max by (namespace, job, model) (
            version:tabserve_failures_per_request:ratio_rate5m
              and ignoring (role) version:tabserve_model_info:max{role="live"}
          ) > 0.02
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The canary of {{ $labels.model }} fails {{ $value | humanizePercentage }} more of its
            requests than the live version.
          description: >-
            End it with `tabserve rollback`. The request_refused lines of the log say what it
            refused. Try the next version with --shadow first.

      # Under 5 ms, a ratio says more about the histogram's buckets than about the model.
      - alert: TabserveCanarySlow
        expr: |
          max by (namespace, job, model) (
            version:tabserve_request_duration_seconds:p99_5m > 0.005
              and ignoring (role) version:tabserve_model_info:max{role="canary"}
          ) / max by (namespace, job, model) (
            version:tabserve_request_duration_seconds:p99_5m
              and ignoring (role) version:tabserve_model_info:max{role="live"}
          ) > 3
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The canary of {{ $labels.model }} takes {{ $value | printf "%.1f" }} times as long as
            the live version.
          description: >-
            Add replicas before you promote it, or end it with `tabserve rollback`. `tabserve
            versions` shows which settings changed.

      - alert: TabserveCanaryPredictsDifferently
        expr: |
          max by (namespace, job, model, class) (
            class:tabserve_predictions_per_row:ratio_rate30m
              and ignoring (role, class) version:tabserve_model_info:max{role="canary"}
          ) - max by (namespace, job, model, class) (
            class:tabserve_predictions_per_row:ratio_rate30m
              and ignoring (role, class) version:tabserve_model_info:max{role="live"}
          ) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            The canary of {{ $labels.model }} predicts {{ $labels.class }} for
            {{ $value | humanizePercentage }} more of its rows than the live version.
          description: >-
            Unless you expected that, run `tabserve compare` on recent labelled rows, and end the
            canary with `tabserve rollback` if it is the worse.
