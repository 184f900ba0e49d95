// Writes the tables of docs/policy.md from the policy table. A test checks that the page is current.
import { readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import {
  kubernetesKeys,
  objectiveKeys,
  type PolicyKey,
  queueKeys,
  scalingKeys,
  scheduleKeys,
  signalKeys,
  trafficKeys,
} from '@tidegate/core/policy';

export const PAGE = new URL('../docs/policy.md', import.meta.url);
const MARK = '<!-- The rest is written by `npm run generate`. -->';
const GROUPS = {
  Scaling: scalingKeys,
  'Latency objective': objectiveKeys,
  Signals: signalKeys,
  Queues: queueKeys,
  Schedules: scheduleKeys,
  Traffic: trafficKeys,
  'Kubernetes only': kubernetesKeys,
};
const PLACEMENTS = { template: 'On Kubernetes, set it on the pod template.', operator: 'Only as an operator default.' };

function row(key: PolicyKey) {
  const { name, type, help, default: fallback, whenUnset, knative = [], flagAliases = [], placement } = key;
  const aliases = [...knative.map((alias) => `\`…/${alias}\``), ...flagAliases.map((alias) => `\`--${alias}\``)];
  const meaning = [
    help,
    key.takesLabel && 'It takes a [label](signals.md#several-queues-or-queries).',
    placement && PLACEMENTS[placement],
    aliases.length > 0 && `Also ${aliases.join(', ')}.`,
  ];
  const expected = type.expected.replace(/ such as 30s or 1m30s,/, '');
  const cells = [
    `\`${name}\``,
    whenUnset ?? (fallback ? `\`${fallback}\`` : 'none'),
    expected,
    meaning.filter(Boolean).join(' '),
  ];
  return `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
}

export function policyReference(): string {
  const [introduction] = readFileSync(PAGE, 'utf8').split(MARK);
  const tables = Object.entries(GROUPS).map(([title, keys]) =>
    [
      `## ${title}\n`,
      '| Key | Default | Value | Meaning |',
      '|---|---|---|---|',
      ...Object.values<PolicyKey>(keys).map(row),
    ].join('\n'),
  );
  return `${introduction}${MARK}\n\n${tables.join('\n\n')}\n`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) writeFileSync(PAGE, policyReference());
