# Prometheus alert rules for Tidegate. docs/monitoring.md says how to load them.
# A revision's series moves with it from shard to shard, so each rule takes `max by (revision)`.
# Where two rules describe one fault, the more exact fires sooner, and the other stays quiet while it does.
groups:
  - name: tidegate-control-plane
    rules:
      - alert: TidegateNothingDecides
        expr: absent(tidegate_aggregator_nats_connected == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No aggregator is running and connected to NATS.
          description: Running pods keep their traffic and their number, but nothing scales or wakes.

      - alert: TidegateCutOffFromNats
        expr: |
          tidegate_aggregator_nats_connected == 0
            or tidegate_activator_nats_connected == 0
            or tidegate_gateway_nats_connected == 0
        for: 2m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} cannot reach NATS."
          description: It keeps trying, and its log names the cause.

      - alert: TidegateSidecarsCutOffFromNats
        expr: count(tidegate_queue_proxy_nats_connected == 0)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} sidecars cannot reach NATS."
          description: They still serve, but their revisions cannot scale down. Check NetworkPolicies and credentials.

      - alert: TidegateRevisionsUnowned
        expr: max(tidegate_aggregator_unowned_revisions) > 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} revisions fit on no shard."
          description: They neither scale nor wake. Start another aggregator, or raise --max-revisions.

      - alert: TidegateStorageFull
        expr: max(max_over_time(tidegate_aggregator_storage_problem{cause="full"}[1m])) == 1
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: JetStream's storage is full, so decisions cannot be stored.
          description: >-
            Scale holds, and nothing wakes. Give JetStream more room (a larger volume, max_file_store, or the account's
            max_file), or delete other streams. Tidegate then resumes by itself.

      - alert: TidegateDecisionsNotStored
        expr: |
          (sum(rate(tidegate_aggregator_failed_writes_total[2m])) > 0 or max(tidegate_aggregator_storage_problem) == 1)
            unless on () ALERTS{alertname="TidegateStorageFull", alertstate="firing"}
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: NATS is not storing decisions.
          description: >-
            Scale holds meanwhile. 'tidegate status' gives the cause. Check that JetStream has a leader and room on its
            disk; a NATS server whose disk has filled must be restarted once there is room.

      - alert: TidegateHistoryNotStored
        expr: |
          max by (cause) (max_over_time(tidegate_aggregator_history_problem[1m])) == 1
            unless on () ALERTS{alertname=~"TidegateStorageFull|TidegateDecisionsNotStored", alertstate="firing"}
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "History is not being stored ({{ $labels.cause }})."
          description: >-
            Scaling goes on, but this time may be missing from history and savings. The aggregators' logs give the cause.
            If it is full, give history more room or shorten its retention.

      - alert: TidegateReportsDropped
        expr: sum by (reason) (rate(tidegate_aggregator_dropped_reports_total{reason!="duplicate"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Aggregators keep dropping reports as {{ $labels.reason }}."
          description: The load in those reports is not counted.

      - alert: TidegateGatewayRefusesSubscribers
        expr: sum by (code) (rate(tidegate_gateway_calls_total{code=~"too-slow|too-many-subscribers"}[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "Gateways keep ending watches as {{ $labels.code }}."
          description: The gateway's log names each slow subscriber. For too many, add a gateway.

  - name: tidegate-revisions
    rules:
      # A condition has no series while it does not hold. Looking back a minute bridges a failover or a short lull.
      - alert: TidegateRevisionFailing
        expr: max by (revision) (max_over_time(tidegate_aggregator_condition{condition="failing"}[1m]))
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Many requests to {{ $labels.revision }} end in a server error."
          description: "Look at the app's log, its latest rollout and the services that it calls. Run: tidegate explain {{ $labels.revision }}"

      - alert: TidegateMorePodsDoNotHelp
        expr: |
          max by (revision) (max_over_time(tidegate_aggregator_condition{condition="not-helping"}[1m]))
            unless max by (revision) (tidegate_aggregator_shadow) == 1
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.revision }} has become far slower, and more pods do not help."
          description: "Look for the bottleneck in what its pods share, such as a database. Run: tidegate explain {{ $labels.revision }}"

      - alert: TidegatePodsNotStarting
        expr: max by (revision) (max_over_time(tidegate_aggregator_condition{condition="pods-not-starting"}[1m]))
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "No new pod of {{ $labels.revision }} becomes ready."
          description: "Look at the new pods, and at the workload's Events. Run: tidegate explain {{ $labels.revision }}"

      # This condition comes with objective-missed, and may come late. Whichever alert fires first keeps the other quiet.
      - alert: TidegateObjectiveUnreachable
        expr: |
          max by (revision) (max_over_time(tidegate_aggregator_condition{condition="objective-unreachable"}[1m]))
            unless max by (revision) (tidegate_aggregator_shadow) == 1
            unless on (revision) ALERTS{alertname=~"TidegateMorePodsDoNotHelp|TidegateObjectiveMissed", alertstate="firing"}
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: "No number of pods would let {{ $labels.revision }} meet its latency objective."
          description: "Look for what has made the app slow, or set an objective that an idle pod can meet. Run: tidegate explain {{ $labels.revision }}"

      - alert: TidegateObjectiveMissed
        expr: |
          max by (revision) (max_over_time(tidegate_aggregator_condition{condition="objective-missed"}[1m]))
            unless max by (revision) (tidegate_aggregator_shadow) == 1
            unless on (revision) ALERTS{alertname=~"TidegateMorePodsDoNotHelp|TidegatePodsNotStarting|TidegateObjectiveUnreachable", alertstate="firing"}
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.revision }} keeps missing its latency objective."
          description: "Look at max-scale, and at how long its pods take to start. Run: tidegate explain {{ $labels.revision }}"

      - alert: TidegatePolicyInvalid
        expr: max by (revision) (max_over_time(tidegate_aggregator_condition{condition="invalid-policy"}[1m]))
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.revision }} is not being scaled, because its policy is invalid."
          description: "Correct its annotations. Run: tidegate explain {{ $labels.revision }}"

      - alert: TidegateRevisionHeld
        expr: |
          (
            max by (revision) (tidegate_aggregator_held) == 1
              or max by (revision) (tidegate_aggregator_condition{condition="signal-unknown"})
          ) unless on (revision) ALERTS{alertname="TidegatePolicyInvalid", alertstate="firing"}
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.revision }} keeps pods that it may not need, because its data is missing or cannot be trusted."
          description: "Run: tidegate explain {{ $labels.revision }}"

      - alert: TidegateDecisionNotApplied
        expr: |
          max by (revision) (tidegate_aggregator_desired_replicas) != max by (revision) (tidegate_aggregator_replicas)
            unless max by (revision) (tidegate_aggregator_shadow) == 1
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: "{{ $labels.revision }} is not being scaled to the number decided."
          description: Its actuator is down, paused or refused, or something else writes its replicas.

      - alert: TidegatePodsNotReady
        expr: |
          max by (revision) (tidegate_aggregator_replicas) - max by (revision) (tidegate_aggregator_ready_replicas) > 0
            unless on (revision) ALERTS{alertname="TidegatePodsNotStarting", alertstate="firing"}
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} pods of {{ $labels.revision }} are not ready."
          description: "Run: tidegate explain {{ $labels.revision }}"

      # This covers the condition at-max-scale.
      - alert: TidegateRevisionCapped
        expr: |
          max by (revision) (tidegate_aggregator_recommended_replicas)
            > max by (revision) (tidegate_aggregator_desired_replicas)
            unless max by (revision) (tidegate_aggregator_shadow) == 1
            unless on (revision) ALERTS{alertname=~"TidegateMorePodsDoNotHelp|TidegatePodsNotStarting|TidegateObjectiveMissed", alertstate="firing"}
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.revision }} needs more pods than its policy allows."
          description: "It is at max-scale, or paused. Run: tidegate explain {{ $labels.revision }}"

      - alert: TidegateActivatorRejectsRequests
        expr: |
          sum by (revision, reason) (
            rate(tidegate_activator_rejected_requests_total{reason=~"queue-full|queue-timeout"}[2m])
          ) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Requests for {{ $labels.revision }} find no pod with room ({{ $labels.reason }})."
          description: "Run: tidegate explain {{ $labels.revision }}"

      - alert: TidegateSidecarsRejectRequests
        expr: |
          sum by (namespace, reason) (
            rate(tidegate_queue_proxy_rejected_requests_total{reason=~"queue-full|queue-timeout"}[2m])
          ) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "Pods are overloaded, and their sidecars are shedding requests ({{ $labels.reason }})."
          description: Run 'tidegate status', and look for a revision at max-scale or with pods that do not start.

      - alert: TidegateQueuesUnreadable
        expr: max(tidegate_queue_watcher_queues{state="unreadable"}) > 0
        for: 5m
        labels: { severity: critical }
        annotations:
          summary: "{{ $value }} queues cannot be read, so their workers neither scale nor wake."
          description: Run 'tidegate status', and 'tidegate explain' on each revision whose reason is queue-unavailable.

  - name: tidegate-kubernetes
    rules:
      - alert: TidegateNoActuatorLeads
        expr: max(tidegate_actuator_leader) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No actuator holds the lease.
          description: Decisions are made but not applied. Check the actuators' access to the API server.

      - alert: TidegateActuatorWritesFail
        expr: sum(rate(tidegate_actuator_reconcile_failures_total[5m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The actuator's writes to the API server keep failing.
          description: Its log names the workload and the cause.

      - alert: TidegateClusterPaused
        expr: max(tidegate_actuator_cluster_paused) == 1
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: Scaling has been paused in the whole cluster for an hour.
          description: Lift the pause if the incident is over.

      - alert: TidegateInjectorFails
        expr: sum(increase(tidegate_injector_reviews_total{outcome="failed"}[10m])) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The webhook keeps failing, so pods may start without a sidecar.
          description: Their revisions cannot scale down. The injector's log names the cause.

      - alert: TidegateInjectorCertificateExpires
        expr: min(tidegate_injector_certificate_expiry_timestamp_seconds) - time() < 14 * 24 * 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: The webhook has no certificate, or one that expires within two weeks.
          description: It renews its own well before that, unless it cannot write its Secret or the webhook configurations.
