import { count } from '@tidegate/base';
import { printable, wrap } from '@tidegate/runtime';
import type { Report, ReportedStep } from './check.ts';

const EFFECTS: Record<string, string> = {
  refuse: 'not managed',
  hold: 'stops scaling',
  shadow: 'shadow only',
  floor: 'no scale to zero',
  notice: 'note',
};

const paragraph = (text: string, indent: string) => wrap(printable(text), indent);

function formatStep({ description, optional, commands }: ReportedStep, index: number): string[] {
  const text = paragraph(`${optional ? 'Optional, for scale to zero: ' : ''}${description}`, '       ');
  return [`${index + 1}.`.padStart(6) + text.slice(6), ...commands.map((command) => `         ${printable(command)}`)];
}

function formatGracePeriod({ gracePeriodSeconds: seconds }: Report): string[] {
  if (!seconds || seconds.withSidecar === seconds.own) return [];
  const text = `Raises the grace period from ${seconds.own} s to ${seconds.withSidecar} s. An app that ignores SIGTERM takes that long to stop; tidegate.dev/drain-timeout shortens it.`;
  return [paragraph(text, '  ')];
}

function formatSignals({ signals, schedule }: Report): string[] {
  if (!signals) return [];
  const scalesOn = `Will scale on ${[...signals, ...(schedule ? ['its schedule'] : [])].join(', ') || 'its bounds alone'}.`;
  return [paragraph(schedule ? `${scalesOn} At present ${schedule}.` : scalesOn, '  ')];
}

function formatSidecar({ sidecar }: Report): string[] {
  if (!sidecar) return [];
  const ports = sidecar.ports.map(({ appPort }) => appPort);
  if (ports.length === 0) return ['  Gets a sidecar that reads app-metric and takes no requests.'];
  return [`  Counts port${ports.length > 1 ? 's' : ''} ${ports.join(', ')}, by ${sidecar.capture} capture.`];
}

export function formatReport(report: Report): string {
  const { namespace, name, kind, enabled, templateFrom, verdict, findings, steps } = report;
  const title = `${kind} ${namespace ? `${namespace}/` : ''}${name}: ${verdict}${enabled ? ' (opted in)' : ''}`;
  return [
    printable(title),
    ...(templateFrom
      ? [`  Has the pod template of ${templateFrom.kind} ${templateFrom.name}, which is not scaled itself.`]
      : []),
    ...formatSignals(report),
    ...formatSidecar(report),
    ...formatGracePeriod(report),
    ...findings.flatMap(({ code, effect, message }) => [`  ${code} (${EFFECTS[effect]})`, paragraph(message, '    ')]),
    ...(steps.length > 0 ? ['  Steps, in this order:', ...steps.flatMap(formatStep)] : []),
  ].join('\n');
}

export function formatSummary(reports: readonly Report[]): string {
  const tally = ['ready', 'needs-changes', 'unsupported'].map(
    (verdict) => `${reports.filter((report) => report.verdict === verdict).length} ${verdict}`,
  );
  const hasCommands = reports.some(({ steps }) => steps.some(({ commands }) => commands.length > 0));
  const reminder = hasCommands
    ? '\nWhere manifests come from Git or Helm, make each change there instead, in the same order.'
    : '';
  return `${count(reports.length, 'workload')}: ${tally.join(', ')}.${reminder}`;
}
