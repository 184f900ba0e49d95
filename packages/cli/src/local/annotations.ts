import type { Annotations } from '@tidegate/core';
import { policyKeys, spellingsOf } from '@tidegate/core/policy';

/** A key has several spellings. Setting or unsetting it by one removes them all, so no older value shows through. */
export function changeAnnotations(
  before: Annotations,
  { set, unset = [] }: { set: Annotations; unset?: readonly string[] },
): Annotations {
  const touched = [...Object.keys(set), ...unset];
  const sameKeys = policyKeys.map(spellingsOf).filter((spellings) => spellings.some((name) => touched.includes(name)));
  const gone = new Set([...touched, ...sameKeys.flat()]);
  return { ...Object.fromEntries(Object.entries(before).filter(([name]) => !gone.has(name))), ...set };
}
