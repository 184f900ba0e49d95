import { count, figure } from '@tidegate/base';
import { describeLoad, formatClock, loadOf } from '@tidegate/client/wording';
import { useEffect, useRef, useState } from 'preact/hooks';
import { Badge, Empty, type Figure, Figures, Meter, PageTitle, Table } from '../parts/basics.tsx';
import { revisionLink, revisionsLink } from '../route.ts';
import { needsAttention, type State, stateOf, TONES } from '../state.ts';
import type { Row, System } from '../system.ts';

/** Only this many rows are ever in the page, however many revisions there are. */
const PAGE_SIZE = 50;

type Entry = Row & { state: State };

const byName = (a: Entry, b: Entry) => (a.id < b.id ? -1 : 1);
// Scaling and steady rank alike, so that rows do not jump about as load moves.
const urgency = ({ state: { tone } }: Entry) => TONES.indexOf(tone === 'busy' ? 'good' : tone);
const ORDERS = {
  'Attention first': (a, b) => urgency(a) - urgency(b) || byName(a, b),
  Name: byName,
  'Most pods': (a, b) => (b.decision?.desiredReplicas ?? 0) - (a.decision?.desiredReplicas ?? 0) || byName(a, b),
} satisfies Record<string, (a: Entry, b: Entry) => number>;

/** Every word has to match. `shard:ID` matches the owner exactly. */
function matching(entries: Entry[], query: string): Entry[] {
  const words = query.toLowerCase().split(/\s+/);
  return entries.filter(({ id, shard = '', state, decision }) => {
    const text = `${id} ${state.label} ${decision?.reason ?? ''} ${decision?.conditions ?? ''}`.toLowerCase();
    return words.every((word) => text.includes(word) || word === `shard:${shard.toLowerCase()}`);
  });
}

function totalsOf(entries: Entry[], { overview }: System): Figure[] {
  const sum = (amountOf: (entry: Entry) => number | boolean | undefined) =>
    figure(entries.reduce((total, entry) => total + Number(amountOf(entry) ?? 0), 0));
  return [
    {
      label: 'Revisions',
      value: figure(entries.length),
      note: `${sum(({ decision }) => decision?.replicas === 0)} at zero`,
    },
    {
      label: 'Ready pods',
      value: sum(({ decision }) => decision?.readyReplicas),
      note: `${sum(({ decision }) => decision?.desiredReplicas)} desired`,
    },
    {
      label: 'Need attention',
      value: sum(({ state }) => needsAttention(state)),
      note: 'in trouble, in panic or held',
    },
    overview
      ? {
          label: 'Shards',
          value: figure(overview.shards.length),
          note: `${count(overview.unowned.length, 'revision')} unowned`,
        }
      : { label: 'Shards', value: 'unknown', note: 'asking…' },
  ];
}

function RevisionRow({ entry: { id, shard, decision, state } }: { entry: Entry }) {
  const load = decision && loadOf(decision);
  return (
    <tr>
      <th scope="row" class="name">
        <a href={revisionLink(id)}>{id}</a>
      </th>
      <td>
        <Badge {...state} />
      </td>
      <td class="number">{decision ? figure(decision.readyReplicas) : '–'}</td>
      <td class="number">{decision ? figure(decision.desiredReplicas) : '–'}</td>
      <td class="number">{decision ? describeLoad(decision) : '–'}</td>
      <td class="bar narrow">
        {load && load.capacity > 0 && (
          <Meter value={load.current} most={load.capacity} tone={load.current > load.capacity ? 'warning' : 'busy'} />
        )}
      </td>
      <td>{decision && <code title={decision.explanation}>{decision.reason}</code>}</td>
      <td class="name muted">{shard}</td>
      <td class="muted">{decision && <time dateTime={decision.time}>{formatClock(decision.time)}</time>}</td>
    </tr>
  );
}

export function RevisionsView({ system, initialQuery }: { system: System; initialQuery: string }) {
  const [query, setQuery] = useState(initialQuery);
  const [order, setOrder] = useState<keyof typeof ORDERS>('Attention first');
  const [wantedPage, setPage] = useState(0);
  const search = useRef<HTMLInputElement>(null);

  useEffect(() => {
    const focusOnSlash = (event: KeyboardEvent) => {
      if (event.key !== '/' || event.target === search.current) return;
      event.preventDefault();
      search.current?.focus();
    };
    addEventListener('keydown', focusOnSlash);
    return () => removeEventListener('keydown', focusOnSlash);
  }, []);

  const entries = system.rows().map((row) => ({ ...row, state: stateOf(row) }));
  const found = matching(entries, query).sort(ORDERS[order]);
  const lastPage = Math.max(0, Math.ceil(found.length / PAGE_SIZE) - 1);
  const page = Math.min(wantedPage, lastPage);
  const shown = found.slice(page * PAGE_SIZE, (page + 1) * PAGE_SIZE);

  function filter(text: string): void {
    setQuery(text);
    setPage(0);
    // So that going back from a revision returns to the same rows.
    history.replaceState(null, '', revisionsLink(text));
  }

  return (
    <>
      <div class="title">
        <PageTitle title="Revisions" />
      </div>
      {system.loaded && <Figures figures={totalsOf(entries, system)} />}
      <section class="card" aria-label="All revisions">
        <div class="tools">
          <input
            ref={search}
            type="search"
            aria-label="Filter revisions"
            aria-keyshortcuts="/"
            placeholder="Filter by name, state or reason  ( / )"
            value={query}
            onInput={({ currentTarget }) => filter(currentTarget.value)}
            onKeyDown={({ key }) => key === 'Enter' && shown[0] && location.assign(revisionLink(shown[0].id))}
          />
          <select
            aria-label="Order"
            value={order}
            onChange={({ currentTarget }) => setOrder(currentTarget.value as typeof order)}
          >
            {Object.keys(ORDERS).map((name) => (
              <option key={name}>{name}</option>
            ))}
          </select>
          {lastPage > 0 && (
            <nav class="pages" aria-label="Pages">
              <span class="muted">
                {figure(page * PAGE_SIZE + 1)}–{figure(page * PAGE_SIZE + shown.length)} of {figure(found.length)}
              </span>
              <button type="button" aria-disabled={page === 0} onClick={() => setPage(Math.max(0, page - 1))}>
                Previous
              </button>
              <button
                type="button"
                aria-disabled={page === lastPage}
                onClick={() => setPage(Math.min(lastPage, page + 1))}
              >
                Next
              </button>
            </nav>
          )}
        </div>
        {shown.length > 0 ? (
          <Table
            headings={['Revision', 'State', '#Ready', '#Desired', '#Load', 'Of capacity', 'Reason', 'Shard', 'As of']}
          >
            {shown.map((entry) => (
              <RevisionRow key={entry.id} entry={entry} />
            ))}
          </Table>
        ) : entries.length > 0 ? (
          <Empty>No revision matches.</Empty>
        ) : system.loaded ? (
          <Empty>
            No revisions are registered. Label a pod template <code>tidegate.dev/enabled: "true"</code>, or try{' '}
            <code>tidegate demo</code>.
          </Empty>
        ) : (
          <Empty>Loading…</Empty>
        )}
      </section>
    </>
  );
}
