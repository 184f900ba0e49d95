import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { type Route, routeOf } from './route.ts';

/**
 * Goes to a view at once, so that a key that is held down acts on the result of its last press.
 * With `replace`, the back button does not stop at the view that is left.
 */
export function navigate(link: string, { replace = false } = {}): void {
  if (link === location.hash) return;
  history[replace ? 'replaceState' : 'pushState'](null, '', link);
  dispatchEvent(new HashChangeEvent('hashchange'));
}

export function useRoute(): Route {
  const [hash, setHash] = useState(location.hash);
  useLayoutEffect(() => {
    const update = () => setHash(location.hash);
    addEventListener('hashchange', update);
    return () => removeEventListener('hashchange', update);
  }, []);
  return useMemo(() => routeOf(hash), [hash]);
}
