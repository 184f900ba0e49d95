# Stories for `promtool test rules`. Each series has one sample a minute.
rule_files: [../../deploy/monitoring/alerts.yaml]
evaluation_interval: 1m
tests:
  - name: a healthy system raises nothing, through a scale-up and with a shadowed revision
    interval: 1m
    input_series:
      - { series: 'tidegate_aggregator_nats_connected{instance="a"}', values: 1+0x60 }
      - { series: 'tidegate_aggregator_unowned_revisions{instance="a"}', values: 0 0 3 0+0x57 }
      - { series: 'tidegate_aggregator_dropped_reports_total{reason="duplicate"}', values: 0+5x60 }
      - { series: 'tidegate_aggregator_desired_replicas{revision="shop/web"}', values: 2+0x9 8+0x50 }
      - { series: 'tidegate_aggregator_replicas{revision="shop/web"}', values: 2+0x10 8+0x49 }
      - { series: 'tidegate_aggregator_ready_replicas{revision="shop/web"}', values: 2+0x14 8+0x45 }
      - { series: 'tidegate_aggregator_desired_replicas{revision="shop/trial"}', values: 1+0x60 }
      - { series: 'tidegate_aggregator_replicas{revision="shop/trial"}', values: 9+0x60 }
      - { series: 'tidegate_aggregator_shadow{revision="shop/trial"}', values: 1+0x60 }
      - { series: 'tidegate_actuator_leader{instance="a"}', values: 1+0x60 }
      - { series: 'tidegate_actuator_leader{instance="b"}', values: 0+0x60 }
      - { series: tidegate_injector_certificate_expiry_timestamp_seconds, values: 31536000+0x60 }
    promql_expr_test:
      - { expr: 'count_over_time(ALERTS{alertstate="firing"}[1h])', eval_time: 1h, exp_samples: [] }

  - name: the only aggregator loses NATS, and then dies
    interval: 1m
    input_series:
      - { series: 'tidegate_aggregator_nats_connected{instance="a"}', values: 1 0 0 0 0 stale }
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples:
          - { labels: '{alertname="TidegateNothingDecides"}', value: 1 }
          - { labels: '{alertname="TidegateCutOffFromNats"}', value: 1 }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: [{ labels: '{alertname="TidegateNothingDecides"}', value: 1 }]

  - name: a move to another shard does not restart the wait for a held revision
    interval: 1m
    input_series:
      - { series: 'tidegate_aggregator_held{instance="a",revision="shop/web"}', values: 1+0x9 stale }
      - { series: 'tidegate_aggregator_held{instance="b",revision="shop/web"}', values: _x10 1+0x10 }
    promql_expr_test:
      - expr: count by (revision) (ALERTS{alertstate="firing",alertname="TidegateRevisionHeld"})
        eval_time: 16m
        exp_samples: [{ labels: '{revision="shop/web"}', value: 1 }]

  - name: each condition raises one alert, though the older rules see the same fault
    interval: 1m
    input_series:
      - { series: tidegate_aggregator_nats_connected, values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/failing",condition="failing"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/slow",condition="not-helping"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_recommended_replicas{revision="a/slow"}', values: 9+0x40 }
      - { series: 'tidegate_aggregator_desired_replicas{revision="a/slow"}', values: 5+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/stuck",condition="pods-not-starting"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_recommended_replicas{revision="a/stuck"}', values: 9+0x40 }
      - { series: 'tidegate_aggregator_desired_replicas{revision="a/stuck"}', values: 5+0x40 }
      - { series: 'tidegate_aggregator_replicas{revision="a/stuck"}', values: 5+0x40 }
      - { series: 'tidegate_aggregator_ready_replicas{revision="a/stuck"}', values: 2+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/invalid",condition="invalid-policy"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_held{revision="a/invalid"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/blind",condition="signal-unknown"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_held{revision="a/blind"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/rising",condition="signal-unknown"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_held{revision="a/rising"}', values: 0+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/capped",condition="at-max-scale"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_recommended_replicas{revision="a/capped"}', values: 9+0x40 }
      - { series: 'tidegate_aggregator_desired_replicas{revision="a/capped"}', values: 5+0x40 }
    promql_expr_test:
      - expr: count by (alertname, revision) (count_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="TidegateRevisionFailing",revision="a/failing"}', value: 1 }
          - { labels: '{alertname="TidegateMorePodsDoNotHelp",revision="a/slow"}', value: 1 }
          - { labels: '{alertname="TidegatePodsNotStarting",revision="a/stuck"}', value: 1 }
          - { labels: '{alertname="TidegatePolicyInvalid",revision="a/invalid"}', value: 1 }
          - { labels: '{alertname="TidegateRevisionHeld",revision="a/blind"}', value: 1 }
          - { labels: '{alertname="TidegateRevisionHeld",revision="a/rising"}', value: 1 }
          - { labels: '{alertname="TidegateRevisionCapped",revision="a/capped"}', value: 1 }

  - name: conditions that pass raise nothing, and nor do pods that were never tried
    interval: 1m
    input_series:
      - { series: tidegate_aggregator_nats_connected, values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/web",condition="failing"}', values: 1 1 1 stale }
      - { series: 'tidegate_aggregator_condition{revision="a/web",condition="pods-not-starting"}', values: 1+0x6 stale }
      - { series: 'tidegate_aggregator_storage_problem{cause="full"}', values: 0 1 0+0x38 }
      - { series: 'tidegate_aggregator_condition{revision="a/trial",condition="not-helping"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_shadow{revision="a/trial"}', values: 1+0x40 }
    promql_expr_test:
      - expr: count by (alertname, revision) (count_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 35m
        exp_samples: []

  - name: a missed objective raises one alert whatever its cause, and none in shadow or if it passes
    interval: 1m
    input_series:
      - { series: tidegate_aggregator_nats_connected, values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/missed",condition="objective-missed"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/hard",condition="objective-missed"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/hard",condition="objective-unreachable"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/late",condition="objective-missed"}', values: 1+0x40 }
      - {
          series: 'tidegate_aggregator_condition{revision="a/late",condition="objective-unreachable"}',
          values: _x8 1+0x32,
        }
      - { series: 'tidegate_aggregator_condition{revision="a/slow",condition="objective-missed"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/slow",condition="objective-unreachable"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/slow",condition="not-helping"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/stuck",condition="objective-missed"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/stuck",condition="pods-not-starting"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/capped",condition="objective-missed"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_recommended_replicas{revision="a/capped"}', values: 9+0x40 }
      - { series: 'tidegate_aggregator_desired_replicas{revision="a/capped"}', values: 5+0x40 }
      - { series: 'tidegate_aggregator_condition{revision="a/trial",condition="objective-missed"}', values: 1+0x40 }
      - {
          series: 'tidegate_aggregator_condition{revision="a/trial",condition="objective-unreachable"}',
          values: 1+0x40,
        }
      - { series: 'tidegate_aggregator_shadow{revision="a/trial"}', values: 1+0x40 }
      - {
          series: 'tidegate_aggregator_condition{revision="a/brief",condition="objective-missed"}',
          values: 1+0x6 stale,
        }
      - {
          series: 'tidegate_aggregator_condition{revision="a/brief",condition="objective-unreachable"}',
          values: 1+0x6 stale,
        }
    promql_expr_test:
      - expr: count by (alertname, revision) (count_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 38m
        exp_samples:
          - { labels: '{alertname="TidegateObjectiveMissed",revision="a/missed"}', value: 1 }
          - { labels: '{alertname="TidegateObjectiveUnreachable",revision="a/hard"}', value: 1 }
          - { labels: '{alertname="TidegateObjectiveMissed",revision="a/late"}', value: 1 }
          - { labels: '{alertname="TidegateMorePodsDoNotHelp",revision="a/slow"}', value: 1 }
          - { labels: '{alertname="TidegatePodsNotStarting",revision="a/stuck"}', value: 1 }
          - { labels: '{alertname="TidegateObjectiveMissed",revision="a/capped"}', value: 1 }

  - name: a failover does not restart the wait for a condition
    interval: 1m
    input_series:
      - { series: tidegate_aggregator_nats_connected, values: 1+0x40 }
      - {
          series: 'tidegate_aggregator_condition{instance="a",revision="a/web",condition="failing"}',
          values: 1 1 1 stale,
        }
      - {
          series: 'tidegate_aggregator_condition{instance="b",revision="a/web",condition="failing"}',
          values: _x4 1+0x5,
        }
    promql_expr_test:
      - expr: count by (alertname, revision) (count_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 6m
        exp_samples:
          - { labels: '{alertname="TidegateRevisionFailing",revision="a/web"}', value: 1 }

  - name: full storage raises one alert, and no other as it ends
    interval: 1m
    input_series:
      - { series: tidegate_aggregator_nats_connected, values: 1+0x40 }
      - { series: 'tidegate_aggregator_storage_problem{cause="full"}', values: 1+0x15 0+0x24 }
      - { series: 'tidegate_aggregator_history_problem{cause="full"}', values: 1+0x15 0+0x24 }
      - { series: tidegate_aggregator_failed_writes_total, values: 0+60x15 900+0x24 }
    promql_expr_test:
      - expr: count by (alertname) (count_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="TidegateStorageFull"}', value: 1 }

  - name: streams that cannot be made raise an alert, though no write fails
    interval: 1m
    input_series:
      - { series: tidegate_aggregator_nats_connected, values: 1+0x40 }
      - { series: 'tidegate_aggregator_storage_problem{cause="refused"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_history_problem{cause="refused"}', values: 1+0x40 }
      - { series: tidegate_aggregator_failed_writes_total, values: 0+0x40 }
    promql_expr_test:
      - expr: count by (alertname) (count_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="TidegateDecisionsNotStored"}', value: 1 }

  - name: history that stays full raises one warning for all shards, and a passing fault raises none
    interval: 1m
    input_series:
      - { series: tidegate_aggregator_nats_connected, values: 1+0x40 }
      - { series: 'tidegate_aggregator_history_problem{instance="a",cause="full"}', values: 1+0x40 }
      - { series: 'tidegate_aggregator_history_problem{instance="b",cause="full"}', values: 0+0x4 1+0x35 }
      - { series: 'tidegate_aggregator_history_problem{instance="a",cause="unavailable"}', values: 0 1 1 1 0+0x36 }
    promql_expr_test:
      - expr: count by (alertname, cause, severity) (count_over_time(ALERTS{alertstate="firing"}[1h]))
        eval_time: 35m
        exp_samples:
          - { labels: '{alertname="TidegateHistoryNotStored",cause="full",severity="warning"}', value: 1 }

  - name: every other rule fires on its own fault
    interval: 1m
    input_series:
      - { series: tidegate_aggregator_nats_connected, values: 1+0x70 }
      - { series: tidegate_queue_proxy_nats_connected, values: 0+0x70 }
      - { series: tidegate_aggregator_unowned_revisions, values: 3+0x70 }
      - { series: tidegate_aggregator_failed_writes_total, values: 0+1x70 }
      - { series: 'tidegate_aggregator_dropped_reports_total{reason="invalid"}', values: 0+1x70 }
      - { series: 'tidegate_gateway_calls_total{code="too-slow"}', values: 0+1x70 }
      - { series: 'tidegate_aggregator_recommended_replicas{revision="shop/web"}', values: 20+0x70 }
      - { series: 'tidegate_aggregator_desired_replicas{revision="shop/web"}', values: 10+0x70 }
      - { series: 'tidegate_aggregator_replicas{revision="shop/web"}', values: 5+0x70 }
      - { series: 'tidegate_aggregator_ready_replicas{revision="shop/web"}', values: 2+0x70 }
      - { series: 'tidegate_aggregator_shadow{revision="shop/web"}', values: 0+0x70 }
      - {
          series: 'tidegate_activator_rejected_requests_total{revision="shop/web",reason="queue-full"}',
          values: 0+1x70,
        }
      - { series: 'tidegate_queue_proxy_rejected_requests_total{reason="queue-timeout"}', values: 0+1x70 }
      - { series: 'tidegate_queue_watcher_queues{state="unreadable"}', values: 1+0x70 }
      - { series: tidegate_actuator_leader, values: 0+0x70 }
      - { series: tidegate_actuator_reconcile_failures_total, values: 0+1x70 }
      - { series: tidegate_actuator_cluster_paused, values: 1+0x70 }
      - { series: 'tidegate_injector_reviews_total{outcome="failed"}', values: 0+1x70 }
      - { series: tidegate_injector_certificate_expiry_timestamp_seconds, values: 86400+0x70 }
    promql_expr_test:
      - { expr: 'count(ALERTS{alertstate="firing"})', eval_time: 65m, exp_samples: [{ labels: "{}", value: 16 }] }
