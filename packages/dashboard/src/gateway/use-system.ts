import { useLayoutEffect, useMemo, useState } from 'preact/hooks';
import { System } from './system.ts';

/** Thousands of revisions make hundreds of decisions a second, and nobody reads that fast. */
const RENDER_INTERVAL_MS = 250;

function throttled(render: () => void): (isUrgent?: boolean) => void {
  let isDue = false;
  return (isUrgent) => {
    if (isUrgent) return render();
    if (isDue) return;
    isDue = true;
    setTimeout(() => {
      isDue = false;
      render();
    }, RENDER_INTERVAL_MS);
  };
}

/** A hidden tab lets go of its stream, because a browser allows only six connections to one HTTP/1.1 host. */
export function useSystem(token: string): System {
  const [, setRenders] = useState(0);
  const system = useMemo(() => {
    const changed = throttled(() => setRenders((renders) => renders + 1));
    return new System(token, changed);
  }, [token]);

  useLayoutEffect(() => {
    let stop = new AbortController();
    const restart = () => {
      stop.abort();
      stop = new AbortController();
      if (!document.hidden) system.run(stop.signal);
    };
    restart();
    document.addEventListener('visibilitychange', restart);
    return () => {
      document.removeEventListener('visibilitychange', restart);
      stop.abort();
    };
  }, [system]);
  return system;
}
