import { figure } from '@tidegate/base';
import { describeLoad, formatAge, loadOf } from '@tidegate/client/wording';
import { useEffect, useRef } from 'preact/hooks';
import { type ListPlace, ORDERS, revisionLink, revisionsLink } from '../address/route.ts';
import { navigate } from '../address/use-route.ts';
import type { Row, System } from '../gateway/system.ts';
import { Badge, Empty, Meter, PageTitle, Table } from '../parts/basics.tsx';
import { NoRevisions } from '../parts/notices.tsx';
import { type State, stateOf, TONES, troublesOf } from '../state.ts';
import { formatMoment, formatOffset } from '../time/format.ts';

/** Only this many rows are ever in the page, however many revisions there are. */
const PAGE_SIZE = 50;
const HEADINGS = ['Revision', 'State', '#Ready', '#Desired', '#Load', 'Why', 'Shard', '#Decided'];

type Entry = Row & { state: State; troubles: string[] };
type Order = (typeof ORDERS)[number];

const entryOf = (row: Row): Entry => ({
  ...row,
  state: stateOf(row),
  troubles: troublesOf(row).map(({ code }) => code),
});

const byName = (a: Entry, b: Entry) => (a.id < b.id ? -1 : 1);
// Scaling and steady rank alike, so that rows do not jump about as load moves.
const urgency = ({ state: { tone }, troubles }: Entry) =>
  TONES.indexOf(tone === 'busy' ? 'good' : tone) + (troubles.length > 0 ? 0 : TONES.length);
const podsOf = ({ decision }: Entry) => decision?.desiredReplicas ?? 0;

const SORTINGS: Record<Order, { label: string; compare(a: Entry, b: Entry): number }> = {
  attention: { label: 'Attention first', compare: (a, b) => urgency(a) - urgency(b) || byName(a, b) },
  name: { label: 'Name', compare: byName },
  pods: { label: 'Most pods', compare: (a, b) => podsOf(b) - podsOf(a) || byName(a, b) },
};

/** Every word has to match. `shard:ID` and `condition:CODE` match exactly. */
function matching(entries: Entry[], query: string): Entry[] {
  const words = query.toLowerCase().split(/\s+/);
  return entries.filter(({ id, shard = '', state, decision, troubles }) => {
    const text = `${id} ${state.label} ${decision?.reason ?? ''} ${decision?.conditions ?? ''}`.toLowerCase();
    const exact = [`shard:${shard.toLowerCase()}`, ...troubles.map((code) => `condition:${code}`)];
    return words.every((word) => text.includes(word) || exact.includes(word));
  });
}

function Age({ time, nowMs }: { time: string; nowMs: number }) {
  const timeMs = Date.parse(time);
  return (
    <time dateTime={time} title={`${formatMoment(timeMs)} ${formatOffset(timeMs)}`}>
      {formatAge(nowMs - timeMs)} ago
    </time>
  );
}

function RevisionRow({ entry: { id, shard, decision, state, troubles }, nowMs }: { entry: Entry; nowMs: number }) {
  const load = decision && loadOf(decision);
  return (
    <tr class={troubles.length > 0 ? `troubled ${state.tone}` : undefined}>
      <th scope="row" class="name">
        <a href={revisionLink(id)}>{id}</a>
      </th>
      <td class="state">
        <Badge {...state} />
      </td>
      <td class="number" data-label="Ready">
        {decision ? figure(decision.readyReplicas) : '–'}
      </td>
      <td class="number" data-label="Desired">
        {decision ? figure(decision.desiredReplicas) : '–'}
      </td>
      <td class="number" data-label="Load">
        {decision ? describeLoad(decision) : '–'}
        {load && load.capacity > 0 && (
          <Meter value={load.current} most={load.capacity} tone={load.current > load.capacity ? 'warning' : 'busy'} />
        )}
      </td>
      <td class="why">
        {decision && <code>{decision.reason}</code>} {decision?.explanation}
      </td>
      <td class="name muted optional">{shard}</td>
      <td class="number muted">{decision && <Age time={decision.time} nowMs={nowMs} />}</td>
    </tr>
  );
}

function useFocusOnSlash() {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const focus = (event: KeyboardEvent) => {
      if (event.key !== '/' || event.target === field.current) return;
      event.preventDefault();
      field.current?.focus();
    };
    addEventListener('keydown', focus);
    return () => removeEventListener('keydown', focus);
  }, []);
  return field;
}

export function RevisionsView({ system, place }: { system: System; place: ListPlace }) {
  const { query = '', order = 'attention' } = place;
  const search = useFocusOnSlash();
  const entries = system.rows().map(entryOf);
  const found = matching(entries, query).sort(SORTINGS[order].compare);
  const lastPage = Math.max(1, Math.ceil(found.length / PAGE_SIZE));
  const page = Math.min(place.pageNumber ?? 1, lastPage);
  const skipped = (page - 1) * PAGE_SIZE;
  const shown = found.slice(skipped, skipped + PAGE_SIZE);
  // In the address, so that going back from a revision returns to the same rows.
  const show = (change: ListPlace) => navigate(revisionsLink({ query, order, ...change }), { replace: true });
  const turn = (label: string, pageNumber: number) => {
    const exists = pageNumber >= 1 && pageNumber <= lastPage;
    return (
      <button type="button" aria-disabled={!exists} onClick={() => exists && show({ pageNumber })}>
        {label}
      </button>
    );
  };

  return (
    <>
      <div class="title">
        <PageTitle title="Revisions" />
      </div>
      <section class="card" aria-label="All revisions">
        <div class="tools">
          <input
            ref={search}
            type="search"
            aria-label="Filter revisions"
            aria-keyshortcuts="/"
            placeholder="Filter by name, state or reason  ( / )"
            value={query}
            onInput={({ currentTarget }) => show({ query: currentTarget.value })}
            onKeyDown={({ key }) => key === 'Enter' && shown[0] && navigate(revisionLink(shown[0].id))}
          />
          <select
            aria-label="Order"
            value={order}
            onChange={({ currentTarget }) => show({ order: currentTarget.value as Order })}
          >
            {ORDERS.map((each) => (
              <option key={each} value={each}>
                {SORTINGS[each].label}
              </option>
            ))}
          </select>
          {lastPage > 1 && (
            <nav class="pages last" aria-label="Pages">
              <span class="muted">
                {figure(skipped + 1)}–{figure(skipped + shown.length)} of {figure(found.length)}
              </span>
              {turn('Previous', page - 1)}
              {turn('Next', page + 1)}
            </nav>
          )}
        </div>
        {shown.length > 0 ? (
          <Table headings={HEADINGS} look="revisions">
            {shown.map((entry) => (
              <RevisionRow key={entry.id} entry={entry} nowMs={system.clock.now()} />
            ))}
          </Table>
        ) : entries.length > 0 ? (
          <Empty>No revision matches.</Empty>
        ) : system.loaded ? (
          <NoRevisions />
        ) : (
          <Empty>Loading…</Empty>
        )}
      </section>
    </>
  );
}
