import { figure } from '@tidegate/base';
import type { RevisionSavings } from '@tidegate/client';
import { roughly } from '@tidegate/client/wording';
import { revisionId } from '@tidegate/protocol';
import { useMemo, useState } from 'preact/hooks';
import { revisionLink, savingsLink } from '../address/route.ts';
import { navigate } from '../address/use-route.ts';
import type { Row, System } from '../gateway/system.ts';
import { Card, Empty, Table } from '../parts/basics.tsx';
import { useSavings } from '../savings/use-savings.ts';
import { formatPeriod, formatZone } from '../time/format.ts';
import { lastNight, periodOf } from '../time/range.ts';

const MOST_NAMED = 8;

interface Night {
  id: string;
  pods?: { mean: number; peak: number };
}

function nightOf(savings: RevisionSavings): Required<Night> {
  const { peakReplicas: peak, podHours, peakPodHours } = savings;
  return { id: revisionId(savings), pods: { peak, mean: peakPodHours > 0 ? (peak * podHours) / peakPodHours : 0 } };
}

const riseOf = ({ pods }: Required<Night>) => pods.peak - pods.mean;

/** The way to last night: the revisions that rose furthest above their usual size, or any that is asked for by name. */
export function LastNight({ system, rows }: { system: System; rows: Row[] }) {
  const [query, setQuery] = useState('');
  const range = lastNight(system.nowMs);
  const period = periodOf(range, system.nowMs);
  const { value, problem } = useSavings(system, { range });
  const known = useMemo(() => value?.revisions.map(nightOf).sort((a, b) => riseOf(b) - riseOf(a)) ?? [], [value]);

  const wanted = query.trim().toLowerCase();
  const matching = (): Night[] => {
    const ids = new Set(known.map(({ id }) => id));
    return [...known, ...rows.filter(({ id }) => !ids.has(id))].filter(({ id }) => id.includes(wanted));
  };
  const shown: Night[] = (wanted ? matching() : known.filter(({ pods }) => pods.peak > 0)).slice(0, MOST_NAMED);
  const whyNone = problem
    ? `The history cannot be read: ${problem}.`
    : value
      ? 'No pod was seen to run last night.'
      : 'Reading the history…';

  return (
    <Card title="Last night" aside={`${formatPeriod(period)}, ${formatZone(period)}`}>
      <input
        type="search"
        aria-label="Find a revision's night"
        placeholder="Find a revision's night"
        value={query}
        onInput={({ currentTarget }) => setQuery(currentTarget.value)}
        onKeyDown={({ key }) => key === 'Enter' && shown[0] && navigate(revisionLink(shown[0].id, { range }))}
      />
      {shown.length === 0 ? (
        <Empty>{wanted ? 'No revision matches.' : whyNone}</Empty>
      ) : (
        <Table headings={[wanted ? 'Revision' : 'Furthest above their mean', '#Mean pods', '#Most pods']}>
          {shown.map(({ id, pods }) => (
            <tr key={id}>
              <th scope="row" class="name">
                <a href={revisionLink(id, { range })}>{id}</a>
              </th>
              <td class="number">{pods ? roughly(pods.mean) : 'unknown'}</td>
              <td class="number">{pods ? <b>{figure(pods.peak)}</b> : 'unknown'}</td>
            </tr>
          ))}
        </Table>
      )}
      <p>
        <a href={savingsLink({ range })}>What was saved last night</a>
      </p>
    </Card>
  );
}
