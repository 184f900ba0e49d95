import { execFileSync } from 'node:child_process';
import { autoscaler, service, workload } from '@tidegate/workload-rules/test-support';
import { expect, it } from 'vitest';
import { entriesOf, takeInventory } from '../../manifests/inventory.ts';
import { checkWorkloads } from './check.ts';
import { formatReport } from './format-report.ts';

const check = (value, namespace = undefined) =>
  checkWorkloads(takeInventory(entriesOf({ place: 'app.yaml:1', value }), namespace ?? 'default'), {}, namespace);
const verdicts = (...args) => check(...args).map(({ kind, name, verdict }) => `${kind} ${name} ${verdict}`);

it('judges a workload only by the objects of its own namespace', () => {
  const objects = [workload(), service(undefined, {}, { namespace: 'shop' }), autoscaler('Deployment', 'other')];
  expect(verdicts(objects)).toEqual(['Deployment web needs-changes']);
  expect(verdicts(objects, 'shop')).toEqual(['Deployment web ready']);
});

it('takes the later of two objects with one name, as applying both would', () => {
  expect(verdicts([workload(), service([{ port: 8080 }]), service()])).toEqual(['Deployment web ready']);
});

it("gives a verdict on whatever runs pods, and does not mistake another project's kinds for Kubernetes' own", () => {
  const foreign = (apiVersion, kind) => ({ apiVersion, kind, metadata: { name: 'web' }, spec: { selector: 'all()' } });
  const objects = [
    workload(),
    service(),
    foreign('projectcalico.org/v3', 'NetworkPolicy'),
    foreign('serving.knative.dev/v1', 'Service'),
    foreign('batch/v1', 'CronJob'),
  ];
  expect(verdicts(objects)).toEqual(['Deployment web ready', 'Service web unsupported', 'CronJob web unsupported']);
});

it('waits for a rollout after each change to the template', () => {
  const [{ steps }] = check(
    [workload('web', { enabled: false, ports: [{ containerPort: 8080 }] }), service([{ port: 8080 }])],
    'shop',
  );
  expect(steps.flatMap(({ commands }) => commands.map((command) => command.split(' --')[0]))).toEqual([
    'kubectl -n shop patch deployment/web',
    'kubectl -n shop rollout status deployment/web',
    'kubectl -n shop patch service/web',
    'kubectl -n shop patch deployment/web',
    'kubectl -n shop rollout status deployment/web',
  ]);
});

it("keeps a manifest's text as text, in commands and in the terminal", () => {
  const name = "it's $HOME; \u001b[2J";
  const container = { name, ports: [{ containerPort: 8080 }], lifecycle: { preStop: {} } };
  const [report] = check([workload('web', { container }), service([{ port: 8080 }])]);
  const script = `kubectl() { printf %s "$5"; }; ${report.steps[0].commands[0]}`;
  expect(JSON.parse(execFileSync('sh', ['-c', script], { encoding: 'utf8' }))[0].value).toBe(name);
  expect(formatReport(report)).toContain('\\x1b[2J');
  expect(formatReport(report)).not.toContain('\u001b');
});

it("shows a workload's signals and the span in force", () => {
  const schedule = '2001-01-01T00:00..2999-01-01T00:00 min-scale=2';
  const [report] = check([workload('web', { policy: { 'cpu-target': '500m', schedule } }), service()]);
  expect(report.signals).toEqual(['requests', 'cpu']);
  expect(formatReport(report).replace(/\s+/g, ' ')).toContain(
    `Will scale on requests, cpu, its schedule. At present the schedule has "${schedule}" in force, and no change in sight.`,
  );
});
