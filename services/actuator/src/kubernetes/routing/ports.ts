import { createHash } from 'node:crypto';
import type { ValueType } from '@tidegate/base';

export interface PortRange {
  first: number;
  last: number;
}

export const portRange: ValueType<PortRange> = {
  placeholder: 'FIRST-LAST',
  expected: 'a range of ports from 1024 to 65535, such as 20000-29999',
  read(text) {
    const [first = 0, last = 0] = /^(\d{4,5})-(\d{4,5})$/.exec(text)?.slice(1).map(Number) ?? [];
    return first >= 1024 && first <= last && last <= 65_535 ? { first, last } : undefined;
  },
};

/** OpenShift keeps these for its machine config server, and refuses an EndpointSlice that has one. */
const RESERVED_PORTS = [22_623, 22_624];

export interface PortRequest {
  id: string;
  routes: readonly string[];
  /** The ports that it has already. They stay, even where the range has changed. */
  held: Readonly<Record<string, number>>;
  /** A reserved port that an earlier release gave it stays only if it is among these, where it evidently works. */
  working: readonly number[];
  range: PortRange;
  isTaken(port: number): boolean;
}

/**
 * An activator port for each route; a route is left out once the range is used up. The search starts at a hash
 * of the route, so that a port just freed is not the next one given, while some node may still send traffic to it.
 */
export function assignPorts({ id, routes, held, working, range, isTaken }: PortRequest): Record<string, number> {
  const size = range.last - range.first + 1;
  const mayStay = (port: number) => !RESERVED_PORTS.includes(port) || working.includes(port);
  const ports = new Map(Object.entries(held).filter(([route, port]) => routes.includes(route) && mayStay(port)));
  for (const route of routes.filter((each) => !ports.has(each))) {
    const start = createHash('sha256').update(`${id}/${route}`).digest().readUInt32BE();
    const own = new Set(ports.values());
    for (let step = 0; step < size && !ports.has(route); step++) {
      const port = range.first + ((start + step) % size);
      if (!isTaken(port) && !own.has(port) && !RESERVED_PORTS.includes(port)) ports.set(route, port);
    }
  }
  return Object.fromEntries(ports);
}
