import type { RevisionRecord } from '@tidegate/protocol';
import { Counter, Gauge, type Metrics } from '@tidegate/runtime';
import { typeOf } from '@tidegate/workload-rules';
import { hasConstraint } from '../action.ts';
import type { KindWatch } from './cluster/listed-kind.ts';

export interface Readings {
  isLeader(): boolean;
  isPaused(): boolean;
  isViewCurrent(): boolean;
  listedKinds(): readonly KindWatch[];
  records(): RevisionRecord[];
}

const CONSTRAINT_KINDS = ['HOLD', 'SHADOW', 'FLOOR'] as const;

export function registerMetrics(metrics: Metrics, readings: Readings) {
  const registers = [metrics];
  const flag = (name: string, help: string, read: () => boolean) =>
    new Gauge({
      name: `tidegate_actuator_${name}`,
      help,
      registers,
      collect() {
        this.set(Number(read()));
      },
    });
  flag('leader', '1 on the actuator that holds the lease.', readings.isLeader);
  flag('cluster_paused', '1 while the whole cluster is paused.', readings.isPaused);
  flag('watches_current', '1 while every watch on the API server is open.', readings.isViewCurrent);
  new Gauge({
    name: 'tidegate_actuator_workloads',
    help: "The leader's workloads, by their strongest constraint.",
    labelNames: ['constraint'],
    registers,
    collect() {
      const kinds = readings.records().map((record) => CONSTRAINT_KINDS.find((kind) => hasConstraint(record, kind)));
      for (const kind of [...CONSTRAINT_KINDS, undefined]) {
        this.set({ constraint: kind?.toLowerCase() ?? 'none' }, kinds.filter((each) => each === kind).length);
      }
    },
  });
  new Gauge({
    name: 'tidegate_actuator_workload_kind_usable',
    help: '1 for each listed kind of workload that the cluster has, with a scale subresource, and that is being watched.',
    labelNames: ['kind'],
    registers,
    collect() {
      for (const { kind, problem } of readings.listedKinds()) this.set({ kind: typeOf(kind) }, Number(!problem));
    },
  });
  return {
    apiRequests: new Counter({
      name: 'tidegate_actuator_api_requests_total',
      help: 'Requests to the API server. The code is 0 where no answer came.',
      labelNames: ['method', 'code'],
      registers,
    }),
    failures: new Counter({
      name: 'tidegate_actuator_reconcile_failures_total',
      help: 'Times that a write for a workload failed, other than on a conflict.',
      registers,
    }),
  };
}
