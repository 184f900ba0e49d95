import { count, figure, formatDuration, HOUR_MS, MINUTE_MS, percent, SECOND_MS } from '@tidegate/base';
import type { RevisionSavings, Savings, ShadowSavings } from '@tidegate/client';
import {
  describeUnreadable,
  formatCost,
  formatKnownShare,
  type OwnSavings,
  ownSavings,
} from '@tidegate/client/savings';
import { roughly } from '@tidegate/client/wording';
import { type RevisionFilter, revisionId } from '@tidegate/protocol';
import { wrap } from '@tidegate/runtime';
import { NO_HISTORY } from '../../connection/history-problem.ts';
import { formatTable } from '../../terminal/table.ts';
import { formatMinute, formatRange } from '../../terminal/time.ts';

/** Of more revisions than fit a screen, those that save most and those that save least are listed. */
const LISTED = { best: 15, worst: 5 };
const INDENT = '  ';

type Price = number | undefined;

/** `roughly` is for loads, which are never negative. */
const hours = (podHours: number): string => `${podHours < 0 ? '−' : ''}${roughly(Math.abs(podHours))}`;

function duration(durationMs: number): string {
  const unitMs = durationMs < HOUR_MS ? SECOND_MS : MINUTE_MS;
  return formatDuration(Math.round(durationMs / unitMs) * unitMs);
}

/** @param rows A figure that is undefined could not be counted. */
function account(title: string, rows: [string, number | undefined][], price: Price): string {
  const costCell = (text: (price: number) => string) => (price === undefined ? [] : [text(price)]);
  const cells = rows.map(([label, podHours]) =>
    podHours === undefined
      ? [INDENT + label, 'not counted']
      : [INDENT + label, hours(podHours), ...costCell((each) => formatCost(podHours * each))],
  );
  return formatTable([[title, 'POD-HOURS', ...costCell(() => 'COST')], ...cells]).join('\n');
}

/** `12 pod-hours (30%)`, whichever way it went. */
function difference(savedPodHours: number, basePodHours: number): string {
  const size = Math.abs(savedPodHours);
  return `${hours(size)} pod-hour${hours(size) === '1' ? '' : 's'}${basePodHours > 0 ? ` (${percent(size / basePodHours)})` : ''}`;
}

function ownPart(own: OwnSavings, { revisions, shadow }: Savings, price: Price): string[] {
  const { peakPodHours, podHours, sidecarPodHours, savedPodHours } = own;
  const [only] = revisions.length === 1 ? revisions : [];
  const baseline = only
    ? `a fixed fleet of ${count(only.peakReplicas, 'pod')}, the most that it had in this time`
    : 'a fixed fleet for each revision, of the most pods that it had in this time';
  const amount = difference(savedPodHours, peakPodHours);
  const verdict =
    savedPodHours > 0
      ? `Tidegate saved ${amount} against the baseline.`
      : `Tidegate saved nothing${savedPodHours < 0 ? `: with the sidecars, it used ${amount} more than the baseline` : ' against the baseline'}.`;
  const rows: [string, number | undefined][] = [
    ['The baseline', peakPodHours],
    ['The pods that ran', podHours],
    ["Their sidecars' requests", sidecarPodHours],
    ['Saved', savedPodHours],
  ];
  return [
    account(shadow ? 'Outside shadow' : 'Scaled by Tidegate', rows, price),
    wrap(`${verdict} The baseline is ${baseline}, without sidecars.`),
  ];
}

function shadowPart(shadow: ShadowSavings, { revisions }: Savings, price: Price): string[] {
  const { inChargePodHours, tidegatePodHours, sidecarPodHours, savedPodHours } = shadow;
  const shadowed = revisions.filter((revision) => revision.shadow).length;
  const time =
    duration(shadow.hours * HOUR_MS) + (shadowed > 1 ? `, added up over ${count(shadowed, 'revision')}` : '');
  const amount = difference(savedPodHours, inChargePodHours);
  const verdict = savedPodHours === 0 ? 'the same as' : `${amount} ${savedPodHours > 0 ? 'less' : 'more'} than`;
  const rows: [string, number | undefined][] = [
    ['The autoscaler in charge ran', inChargePodHours],
    ['Tidegate would have run', tidegatePodHours],
    ["Their sidecars' requests", sidecarPodHours],
    ['Would have been saved', savedPodHours],
  ];
  return [
    account('In shadow', rows, price),
    wrap(
      `In shadow (${time}) Tidegate changed nothing, and so saved nothing. It would have used ${verdict} the autoscaler in charge. That is an estimate, since its decisions were never tried.`,
    ),
  ];
}

function sidecarNote({ revisions }: Savings): string[] {
  const uncounted = revisions.filter(({ sidecarPodHours, podHours }) => sidecarPodHours === undefined && podHours > 0);
  if (uncounted.length === 0) return [];
  const which = uncounted.length < revisions.length ? ` for ${count(uncounted.length, 'revision')}` : '';
  const why = 'They are weighed against what the app requests in CPU or memory, and that is not known';
  return [wrap(`The sidecars could not be counted${which}, so the saving is overstated by what they use. ${why}.`)];
}

function revisionTable({ revisions, shadow }: Savings, price: Price): string[] {
  if (revisions.length < 2) return [];
  const cells = (podHours: number | undefined) => (podHours === undefined ? '-' : hours(podHours));
  const rowOf = ({ revision, own }: { revision: RevisionSavings; own?: OwnSavings }) => [
    revisionId(revision),
    formatKnownShare(revision.knownShare),
    figure(revision.peakReplicas),
    ...[own?.peakPodHours, own?.podHours, own?.sidecarPodHours, own?.savedPodHours].map(cells),
    ...(price === undefined ? [] : [own ? formatCost(own.savedPodHours * price) : '-']),
    ...(shadow ? [cells(revision.shadow?.savedPodHours)] : []),
  ];
  const heading = ['REVISION', 'KNOWN', 'PEAK', 'BASELINE', 'RAN', 'SIDECARS', 'SAVED'];
  const more = [...(price === undefined ? [] : ['WORTH']), ...(shadow ? ['WOULD SAVE'] : [])];
  const ranked = revisions
    .map((revision) => ({ revision, own: ownSavings([revision]) }))
    .map((each) => ({ ...each, rank: each.own?.savedPodHours ?? each.revision.shadow?.savedPodHours ?? 0 }))
    .sort((a, b) => b.rank - a.rank);
  const left = ranked.splice(LISTED.best, Math.max(0, ranked.length - LISTED.best - LISTED.worst));
  const lines = formatTable([[...heading, ...more], ...ranked.map(rowOf)]);
  if (left.length > 0)
    lines.splice(1 + LISTED.best, 0, `… and ${figure(left.length)} more between these; --json has them all`);
  return [lines.join('\n')];
}

function subjectOf({ namespace, name }: RevisionFilter, { revisions }: Savings): string {
  if (namespace && name) return revisionId({ namespace, name });
  return `${revisions.length > 0 ? count(revisions.length, 'revision') : 'Revisions'} in ${namespace ?? 'all namespaces'}`;
}

function whyNothing({ until, keptSince }: Savings, { namespace, name }: RevisionFilter): string {
  if (keptSince === until) return NO_HISTORY;
  if (keptSince) return `History reaches back only to ${formatMinute(keptSince)}.`;
  const whom = name ? 'it' : `any revision${namespace ? ` in a namespace called ${namespace}` : ''}`;
  return `No aggregator was deciding for ${whom} then.`;
}

export function formatSavings(savings: Savings, filter: RevisionFilter, price?: number): string {
  const { since, until, knownShare, revisions, shadow } = savings;
  const heading = `${subjectOf(filter, savings)}, ${formatRange(since, until)}`;
  const unreadable = savings.unreadable ? [wrap(describeUnreadable(savings.unreadable))] : [];
  if (revisions.length === 0) {
    const nothing = wrap(`Nothing is known of this time, so no saving can be stated. ${whyNothing(savings, filter)}`);
    return [`${heading}\n${nothing}`, ...unreadable].join('\n\n');
  }
  const own = ownSavings(revisions);
  const length = duration(Date.parse(until) - Date.parse(since));
  const known = `Of this ${length}, ${formatKnownShare(knownShare)} is known${revisions.length > 1 ? ' on average' : ''}.`;
  return [
    `${heading}\n${known} Only known time counts, on either side.`,
    ...(own ? ownPart(own, savings, price) : []),
    ...(shadow ? shadowPart(shadow, savings, price) : []),
    ...sidecarNote(savings),
    ...unreadable,
    ...revisionTable(savings, price),
  ].join('\n\n');
}
