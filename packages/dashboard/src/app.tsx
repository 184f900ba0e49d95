import { formatClock } from '@tidegate/client/wording';
import { revisionId } from '@tidegate/protocol';
import { useEffect, useLayoutEffect } from 'preact/hooks';
import { Badge } from './parts/basics.tsx';
import { useStored } from './preferences.ts';
import { type Route, revisionLink, revisionsLink, SHARDS_LINK, useRoute } from './route.ts';
import type { State } from './state.ts';
import { type Connection, type System, useSystem } from './system.ts';
import { RevisionView } from './views/revision.tsx';
import { RevisionsView } from './views/revisions.tsx';
import { ShardsView } from './views/shards.tsx';
import { SignIn } from './views/sign-in.tsx';

const CONNECTIONS: Record<Connection['state'], State> = {
  connecting: { label: 'Connecting', tone: 'quiet' },
  live: { label: 'Live', tone: 'good' },
  lost: { label: 'Reconnecting', tone: 'danger' },
  locked: { label: 'Locked', tone: 'quiet' },
  refused: { label: 'Refused', tone: 'danger' },
};

function ConnectionAlert({ connection }: { connection: Connection }) {
  if (connection.state === 'refused') return <p class="alert">The gateway refused this page: {connection.message}.</p>;
  if (connection.state !== 'lost') return null;
  return (
    <p class="alert">
      <b>Connection lost at {formatClock(connection.sinceMs)}.</b> What you see is from before then. Trying again:{' '}
      {connection.message}.
    </p>
  );
}

function Page({ route, system }: { route: Route; system: System }) {
  if (route.page === 'shards') return <ShardsView system={system} />;
  if (route.page === 'revisions') return <RevisionsView key={route.query} system={system} initialQuery={route.query} />;
  return <RevisionView key={revisionId(route)} system={system} revision={route} />;
}

export function App() {
  const [token, setToken] = useStored('sessionStorage', 'token');
  const [theme, setTheme] = useStored('localStorage', 'theme');
  const system = useSystem(token);
  const route = useRoute();
  const { connection } = system;
  const isLocked = connection.state === 'locked';

  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme;
  }, [theme]);

  // With one revision, as under `tidegate run`, a list is only in the way.
  useEffect(() => {
    const rows = location.hash ? [] : system.rows();
    if (system.loaded && system.overview && rows.length === 1 && rows[0]) location.replace(revisionLink(rows[0].id));
  });

  return (
    <>
      <header class="top">
        <a class="brand" href={revisionsLink()}>
          <img src="icon.svg" alt="" width="24" height="24" />
          Tidegate
        </a>
        <nav aria-label="Sections">
          <a href={revisionsLink()} aria-current={route.page !== 'shards' && 'page'}>
            Revisions
          </a>
          <a href={SHARDS_LINK} aria-current={route.page === 'shards' && 'page'}>
            Shards
          </a>
        </nav>
        <span role="status">
          <Badge {...CONNECTIONS[connection.state]} />
        </span>
        <select aria-label="Theme" value={theme} onChange={({ currentTarget }) => setTheme(currentTarget.value)}>
          <option value="">Auto</option>
          <option value="light">Light</option>
          <option value="dark">Dark</option>
        </select>
      </header>
      <div class="alerts" role="alert">
        <ConnectionAlert connection={connection} />
      </div>
      <main class={connection.state === 'lost' ? 'stale' : undefined}>
        {isLocked ? <SignIn wasRefused={token !== ''} onToken={setToken} /> : <Page route={route} system={system} />}
      </main>
    </>
  );
}
