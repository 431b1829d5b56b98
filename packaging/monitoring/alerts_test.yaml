# For 'promtool test rules'.
rule_files: [alerts.yaml]
evaluation_interval: 5m
tests:
  - name: one sound replica and a standby that cannot reach the cluster raise nothing
    interval: 5m
    input_series:
      - {series: 'berth_records_up{instance="a"}', values: 1+0x160}
      - {series: 'berth_cluster_up{instance="a",cluster="lab"}', values: 1+0x160}
      - {series: 'berth_cluster_up{instance="b",cluster="lab"}', values: 0+0x160}
      - {series: 'berth_cluster_owned{instance="a",cluster="lab"}', values: 1+0x160}
      - {series: 'berth_cluster_owned{instance="b",cluster="lab"}', values: 0+0x160}
      - {series: 'berth_last_look_timestamp_seconds{instance="a",cluster="lab"}', values: 0+300x160}
      - {series: 'berth_last_look_timestamp_seconds{instance="b",cluster="lab"}', values: 0+0x160}
      - {series: 'berth_alerts{cluster="lab",severity="critical"}', values: 0+0x160}
      - {series: 'berth_alerts{cluster="lab",severity="info"}', values: 1+0x160}
      - {series: 'berth_actions_total{cluster="lab",result="succeeded"}', values: 0+5x160}
      - {series: 'berth_actions_total{cluster="lab",result="failed"}', values: 7+0x160}
      - {series: 'berth_pending_plans{cluster="lab"}', values: 0+0x160}
      - {series: berth_paused, values: 0+0x160}
      - {series: 'berth_service_problems{berth_service="web"}', values: 0+0x160}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS[13h])', eval_time: 13h, exp_samples: []}

  - name: each fault raises its alert once, and silence raises BerthDown
    interval: 5m
    input_series:
      - {series: berth_records_up, values: 0+0x160}
      - {series: 'berth_cluster_up{instance="a",cluster="lab"}', values: 0+0x160}
      - {series: 'berth_cluster_up{instance="b",cluster="lab"}', values: 0+0x160}
      - {series: 'berth_cluster_owned{cluster="lab"}', values: 0+0x160}
      - {series: 'berth_last_look_timestamp_seconds{cluster="lab"}', values: 0+0x160}
      - {series: 'berth_alerts{cluster="lab",severity="critical"}', values: 1+0x160}
      - {series: 'berth_alerts{cluster="lab",severity="warning"}', values: 1+0x160}
      - {series: 'berth_actions_total{cluster="lab",result="failed"}', values: 0+1x160}
      - {series: 'berth_pending_plans{cluster="lab"}', values: 1+0x160}
      - {series: berth_paused, values: 1+0x160}
      - {series: 'berth_service_problems{berth_service="web"}', values: 1+0x160}
    promql_expr_test:
      - expr: &firing count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 13h
        exp_samples:
          - {labels: '{alertname="BerthRecordsDown"}', value: 1}
          - {labels: '{alertname="BerthClusterUnreachable"}', value: 1}
          - {labels: '{alertname="BerthViewStale"}', value: 1}
          - {labels: '{alertname="BerthClusterUnowned"}', value: 1}
          - {labels: '{alertname="BerthCriticalAlerts"}', value: 1}
          - {labels: '{alertname="BerthWarnings"}', value: 1}
          - {labels: '{alertname="BerthActionsFail"}', value: 1}
          - {labels: '{alertname="BerthPlansWait"}', value: 1}
          - {labels: '{alertname="BerthPaused"}', value: 1}
          - {labels: '{alertname="BerthServiceProblem"}', value: 1}
      - expr: *firing
        eval_time: 15h
        exp_samples:
          - {labels: '{alertname="BerthDown"}', value: 1}
