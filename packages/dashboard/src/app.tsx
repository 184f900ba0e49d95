import { revisionId } from '@tidegate/protocol';
import { useLayoutEffect } from 'preact/hooks';
import { OVERVIEW_LINK, type Route, revisionLink } from './address/route.ts';
import { navigate, useRoute } from './address/use-route.ts';
import type { System } from './gateway/system.ts';
import { useSystem } from './gateway/use-system.ts';
import { OverviewView } from './overview/view.tsx';
import { Empty, Notice, PageTitle } from './parts/basics.tsx';
import { TopBar } from './parts/top-bar.tsx';
import { useStored } from './preferences.ts';
import { RevisionView } from './revision/view.tsx';
import { SavingsView } from './savings/view.tsx';
import { formatMoment } from './time/format.ts';
import { RevisionsView } from './views/revisions.tsx';
import { ShardsView } from './views/shards.tsx';
import { SignIn } from './views/sign-in.tsx';

function ConnectionAlert({ system: { connection, loaded } }: { system: System }) {
  if (connection.state === 'refused') return <p class="alert">The gateway refused this page: {connection.message}.</p>;
  if (connection.state !== 'lost') return null;
  return (
    <p class="alert">
      <b>Connection lost at {formatMoment(connection.sinceMs)}.</b>{' '}
      {loaded && 'What you see is stale, from before then.'} Trying again: {connection.message}.
    </p>
  );
}

const Unreadable = ({ problem }: { problem: string }) => (
  <>
    <div class="title">
      <PageTitle title="This address cannot be shown" />
    </div>
    <Notice tone="danger">
      Something in it is wrong, or it was cut short: {problem}. <a href={OVERVIEW_LINK}>Go to the overview</a>
    </Notice>
  </>
);

function Page({ route, system }: { route: Route; system: System }) {
  if (route.page === 'unreadable') return <Unreadable problem={route.problem} />;
  // Until the gateway has answered, its time is unknown.
  if (system.connection.state === 'connecting' && !system.overview) return <Empty>Loading…</Empty>;
  switch (route.page) {
    case 'overview':
      return <OverviewView system={system} />;
    case 'shards':
      return <ShardsView system={system} />;
    case 'revisions':
      return <RevisionsView system={system} place={route.place} />;
    case 'savings':
      return <SavingsView system={system} place={route.place} />;
    case 'revision':
      return (
        <RevisionView key={revisionId(route.revision)} system={system} revision={route.revision} place={route.place} />
      );
  }
}

export function App() {
  const [token, setToken] = useStored('sessionStorage', 'token');
  const system = useSystem(token);
  const route = useRoute();
  const isLocked = system.connection.state === 'locked';

  // With one revision, as under `tidegate run`, its own page says all that the overview would.
  useLayoutEffect(() => {
    if (location.hash || !system.loaded || !system.overview) return;
    const [only, ...others] = system.rows();
    if (only) navigate(others.length === 0 ? revisionLink(only.id) : OVERVIEW_LINK, { replace: true });
  });

  const subject = route.page === 'revision' ? revisionId(route.revision) : route.page;
  useLayoutEffect(() => scrollTo(0, 0), [subject]);

  return (
    <>
      <TopBar route={route} connection={system.connection} onSignOut={token ? () => setToken('') : undefined} />
      <div class="alerts" role="alert">
        <ConnectionAlert system={system} />
      </div>
      <main class={system.isStale && !isLocked ? 'stale' : undefined}>
        {isLocked ? <SignIn wasRefused={token !== ''} onToken={setToken} /> : <Page route={route} system={system} />}
      </main>
    </>
  );
}
