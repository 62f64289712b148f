# Prometheus rules for the metrics of `mcplog export prometheus --since 1h`.
groups:
  - name: mcplog
    rules:
      - alert: McpToolFailing
        expr: |
          sum by (instance, server, tool) (mcplog_calls{outcome="failed", kind!~"retry-later|no-verdict"})
            / (sum by (instance, server, tool) (mcplog_calls{outcome=~"ok|failed", kind!~"retry-later|no-verdict"}) >= 10)
            >= 0.25
          and on (instance, server, tool) mcplog_failure_ratio
        for: 10m
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.tool }} fails {{ $value | humanizePercentage }} of its calls"
      - alert: McpServerFault
        expr: mcplog_faults{kind=~"failed-start|gridlock"} > 0
        labels:
          severity: critical
        annotations:
          summary: "{{ $labels.server }} has had a {{ $labels.kind }}"
      - alert: McpToolSlow
        expr: mcplog_call_duration_seconds{percentile="95"} > 10
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: "The p95 of {{ $labels.tool }} is {{ $value | humanizeDuration }}"
      - alert: McplogExportStale
        expr: time() - mcplog_last_run_timestamp_seconds > 900
        labels:
          severity: warning
        annotations:
          summary: "mcplog has not exported on {{ $labels.instance }} for 15 minutes"
