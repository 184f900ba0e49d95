import { figure } from '@tidegate/base';
import { useState } from 'preact/hooks';

const MORE_AT_ONCE = 50;

/** The start of a list that may be long, and a button for more of it. */
export function useFirstFew<T>(all: T[], first: number) {
  const [most, setMost] = useState(first);
  const left = all.length - most;
  const more = left > 0 && (
    <button type="button" class="more" onClick={() => setMost(most + MORE_AT_ONCE)}>
      {left > MORE_AT_ONCE ? `Show ${MORE_AT_ONCE} more of ${figure(left)}` : `Show ${left} more`}
    </button>
  );
  return { shown: all.slice(0, most), more };
}
