import { type NatsSettings, natsSecurityFlags } from '@tidegate/bus';
import type { Policy } from '@tidegate/core';
import { type PolicyKey, signalKeys, trafficKeys } from '@tidegate/core/policy';
import { type Child, startChild } from '@tidegate/processes';
import { type RevisionName, revisionId } from '@tidegate/protocol';
import { type Address, address, environmentName, formatAddress, type Log } from '@tidegate/runtime';

export interface SidecarSettings {
  /** The path of the bundled `queue-proxy.js`. */
  sidecarScript: string;
  nats: NatsSettings;
  revision: RevisionName;
}

export interface Sidecar extends Child {
  /** Where it takes requests. It never settles if the sidecar dies first. */
  listening: Promise<Address>;
}

const SIDECAR_KEYS = Object.values<PolicyKey>({ ...trafficKeys, ...signalKeys })
  .filter(({ placement }) => placement === 'template')
  .map(({ name }) => name);

/** What a sidecar is told of the policy when it starts, as pairs of key and text. */
export const sidecarKeysOf = ({ settings }: Policy): string[][] =>
  settings.filter(({ key }) => SIDECAR_KEYS.includes(key)).map(({ key, text }) => [key, text]);

/** How to reach NATS goes here, since any user can read a command line. */
function environment(nats: NatsSettings): NodeJS.ProcessEnv {
  // Our own TIDEGATE_ variables would read as the sidecar's flags, and NODE_OPTIONS is meant for the user's app.
  const inherited = Object.entries(process.env).filter(([name]) => !/^(TIDEGATE_|NODE_OPTIONS$)/.test(name));
  const security = Object.entries(natsSecurityFlags).map(([property, { name }]) => [
    environmentName(name),
    nats[property as keyof typeof natsSecurityFlags],
  ]);
  return { ...Object.fromEntries([...inherited, ...security]), TIDEGATE_NATS: nats.nats.join(',') };
}

/** A crash prints lines that are not JSON. */
function parseLogLine(line: string): Record<string, unknown> {
  try {
    return { ...JSON.parse(line) };
  } catch {
    return { level: 'error', msg: line };
  }
}

export function startSidecar(
  { sidecarScript, nats, revision }: SidecarSettings,
  { name, policy, upstream, log }: { name: string; policy: Policy; upstream: Address; log: Log },
): Sidecar {
  const flags = [
    ['listen', '127.0.0.1:0'],
    ['admin', '127.0.0.1:0'],
    ['upstream', formatAddress(upstream)],
    ['revision', revisionId(revision)],
    ['pod', name],
    ['log-format', 'json'],
    ...sidecarKeysOf(policy),
  ].map(([flag, text]) => `--${flag}=${text}`);

  let onListening: (bound: Address) => void;
  const listening = new Promise<Address>((resolve) => {
    onListening = resolve;
  });
  const child = startChild({
    command: [process.execPath, '--max-semi-space-size=4', sidecarScript, ...flags],
    env: environment(nats),
    onLine(line) {
      const { level, msg, time: _time, service: _service, ...fields } = parseLogLine(line);
      const bound = msg === 'listening' && fields.listener !== 'admin' && address.read(String(fields.address));
      if (bound) onListening(bound);
      const usualLevel = msg === 'request' ? 'info' : 'debug';
      log[level === 'warn' || level === 'error' ? level : usualLevel](fields, `${name} sidecar | ${msg}`);
    },
  });
  return { ...child, listening };
}
