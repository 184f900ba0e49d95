import { type RevisionName, revisionName } from '@tidegate/protocol';
import { useEffect, useState } from 'preact/hooks';

export type Route = { page: 'revisions'; query: string } | { page: 'shards' } | ({ page: 'revision' } & RevisionName);

// Routes live in the fragment, so the page works under any path of a reverse proxy.
export const revisionsLink = (query = '') => `#/revisions${query ? `?${new URLSearchParams({ q: query })}` : ''}`;
export const revisionLink = (id: string) => `#/revisions/${id}`;
export const SHARDS_LINK = '#/shards';

function routeOf(hash: string): Route {
  if (hash === SHARDS_LINK) return { page: 'shards' };
  const revision = hash.startsWith(revisionLink('')) && revisionName.read(hash.slice(revisionLink('').length));
  if (revision) return { page: 'revision', ...revision };
  return { page: 'revisions', query: new URLSearchParams(hash.split('?')[1]).get('q') ?? '' };
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const update = () => setHash(location.hash);
    addEventListener('hashchange', update);
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  return routeOf(hash);
}
