import { figure } from '@tidegate/base';
import type { RevisionSavings } from '@tidegate/client';
import { formatCost, formatKnownShare, totalSavings, whileInCharge } from '@tidegate/client/savings';
import { useMemo } from 'preact/hooks';
import { type SavingsPlace, savingsLink } from '../address/route.ts';
import { Card, Table } from '../parts/basics.tsx';
import { useFirstFew } from '../parts/first-few.tsx';
import { formatPodHours, formatShare } from './wording.ts';

const FIRST_SHOWN = 25;

/** The largest saving first. */
function partsOf(revisions: RevisionSavings[], by: 'namespace' | 'name') {
  const groups = new Map<string, RevisionSavings[]>();
  for (const revision of revisions) {
    if (!groups.has(revision[by])) groups.set(revision[by], []);
    groups.get(revision[by])?.push(revision);
  }
  return [...groups]
    .map(([label, members]) => ({ label, ...totalSavings(members.map(whileInCharge)) }))
    .sort((a, b) => b.savedPodHours - a.savedPodHours);
}

/** All savings by namespace, or a namespace's by revision. */
export function Breakdown({ revisions, place }: { revisions: RevisionSavings[]; place: SavingsPlace }) {
  const [by, { price }] = [place.namespace ? 'name' : 'namespace', place] as const;
  const parts = useMemo(() => partsOf(revisions, by), [revisions, by]);
  const { shown, more } = useFirstFew(parts, FIRST_SHOWN);
  const columns: Record<string, (part: (typeof parts)[number]) => string> = {
    Saved: ({ savedPodHours }) => formatPodHours(savedPodHours),
    ...(price !== undefined && { Worth: ({ savedPodHours }) => formatCost(savedPodHours * price) }),
    'Of baseline': ({ savedPodHours, peakPodHours }) => formatShare(savedPodHours, peakPodHours),
    Baseline: ({ peakPodHours }) => formatPodHours(peakPodHours),
    Pods: ({ podHours }) => formatPodHours(podHours),
    Sidecars: ({ sidecarPodHours }) => (sidecarPodHours === undefined ? '–' : formatPodHours(sidecarPodHours)),
    Known: ({ knownShare }) => formatKnownShare(knownShare),
    ...(parts.some(({ shadow }) => shadow) && {
      'Would save, in shadow': ({ shadow }) => (shadow ? formatPodHours(shadow.savedPodHours) : '–'),
    }),
  };

  const noun = by === 'name' ? 'Revision' : 'Namespace';
  return (
    <Card title={`By ${noun.toLowerCase()}`} aside={`${figure(parts.length)} in all, in pod-hours`}>
      <Table headings={[noun, ...Object.keys(columns).map((heading) => `#${heading}`)]} look="breakdown">
        {shown.map((part) => (
          <tr key={part.label}>
            <th scope="row" class="name">
              <a href={savingsLink({ ...place, [by]: part.label })}>{part.label}</a>
            </th>
            {Object.entries(columns).map(([heading, textOf]) => (
              <td key={heading} class="number" data-label={heading}>
                {textOf(part)}
              </td>
            ))}
          </tr>
        ))}
      </Table>
      {more}
    </Card>
  );
}
