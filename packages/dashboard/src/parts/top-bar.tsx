import { useLayoutEffect, useRef } from 'preact/hooks';
import { OVERVIEW_LINK, type Route, revisionsLink, SHARDS_LINK, savingsLink } from '../address/route.ts';
import type { Connection } from '../gateway/system.ts';
import { useStored } from '../preferences.ts';
import type { State } from '../state.ts';
import { Badge } from './basics.tsx';

const CONNECTIONS: Record<Connection['state'], State> = {
  connecting: { label: 'Connecting', tone: 'quiet' },
  live: { label: 'Live', tone: 'good' },
  lost: { label: 'Reconnecting', tone: 'danger' },
  locked: { label: 'Locked', tone: 'quiet' },
  refused: { label: 'Refused', tone: 'danger' },
};

function ThemeChoice() {
  const [theme, setTheme] = useStored('localStorage', 'theme');
  useLayoutEffect(() => {
    document.documentElement.style.colorScheme = theme;
  }, [theme]);
  return (
    <select aria-label="Theme" value={theme} onChange={({ currentTarget }) => setTheme(currentTarget.value)}>
      <option value="">Auto</option>
      <option value="light">Light</option>
      <option value="dark">Dark</option>
    </select>
  );
}

interface TopBarProps {
  route: Route;
  connection: Connection;
  /** Given while there is a token to forget. */
  onSignOut: (() => void) | undefined;
}

export function TopBar({ route, connection, onSignOut }: TopBarProps) {
  // From any other page, the link leads back to the list as it was left.
  const listLink = useRef(revisionsLink());
  if (route.page === 'revisions') listLink.current = revisionsLink(route.place);
  const sections = [
    { label: 'Overview', link: OVERVIEW_LINK, pages: ['overview'] },
    {
      label: 'Revisions',
      link: route.page === 'revisions' ? revisionsLink() : listLink.current,
      pages: ['revisions', 'revision'],
    },
    { label: 'Savings', link: savingsLink(), pages: ['savings'] },
    { label: 'Shards', link: SHARDS_LINK, pages: ['shards'] },
  ];
  return (
    <header class="top">
      <a class="brand" href={OVERVIEW_LINK}>
        <img src="icon.svg" alt="" width="24" height="24" />
        Tidegate
      </a>
      <nav aria-label="Sections">
        {sections.map(({ label, link, pages }) => (
          <a key={label} href={link} aria-current={pages.includes(route.page) && 'page'}>
            {label}
          </a>
        ))}
      </nav>
      <span role="status">
        <Badge {...CONNECTIONS[connection.state]} />
      </span>
      <ThemeChoice />
      {onSignOut && (
        <button type="button" class="small" onClick={onSignOut}>
          Sign out
        </button>
      )}
    </header>
  );
}
