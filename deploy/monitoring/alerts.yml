groups:
  - name: avs-eval
    rules:
      - alert: AvsQualityCritical
        expr: max by (tenant, product) (avs_evaluation_quality_alert) == 2
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.tenant }}/{{ $labels.product }} is below a critical threshold"
      - alert: AvsQualityWarning
        expr: max by (tenant, product) (avs_evaluation_quality_alert) == 1
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.tenant }}/{{ $labels.product }} is below a warning threshold"
      - alert: AvsFiguresStale
        expr: max by (tenant, product) (avs_evaluation_stale) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.tenant }}/{{ $labels.product }} has a failed run or an unevaluated change"
      - alert: AvsRunsFailing
        expr: max by (tenant, product) (increase(avs_evaluation_failures_total[6h])) > 2.5
        labels: {severity: warning}
        annotations:
          summary: "Runs of {{ $labels.tenant }}/{{ $labels.product }} keep failing"
      - alert: AvsQueueDelayed
        expr: max by (queue) (avs_queue_delay_seconds{queue!="bulk"}) > 120
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Jobs in the queue {{ $labels.queue }} wait too long; add or restart workers"
      - alert: AvsMetricsMissing
        expr: absent(avs_queue_jobs)
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: avs-eval is not being scraped
