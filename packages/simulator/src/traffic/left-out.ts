import type { ReadOptions } from '../reading/options.ts';

export const ANSWERED_BY_PROXY = "proxy's own answer";
export const OUTBOUND_CALL = 'outbound call';

/** The path in `GET https://shop:443/a?b HTTP/1.1`, or in any part of that. */
const PATH = /^(?:[A-Z]+ )?(?:\w+:\/\/[^/ ]*)?([^? ]*)/;

export interface Exchange {
  status: string;
  userAgent: string;
  request: string;
}

/** What kind of line this is, if it is no load on a pod. */
export function reasonToLeaveOut({ status, userAgent, request }: Exchange, { ignorePaths }: ReadOptions) {
  // Its duration is mostly silence, of which the model would make CPU time.
  if (status === '101') return 'WebSocket';
  // The kubelet asks the app itself, so no sidecar counts these.
  if (userAgent.startsWith('kube-probe/')) return 'kubelet probe';
  return ignorePaths?.includes(PATH.exec(request)?.[1] ?? '') ? 'ignore-paths request' : undefined;
}

/**
 * Whether a request that reached no upstream was never meant to, as with a redirect. If none was ready (5xx), or the
 * client left first (0, 460, 499), it is load that pods should have taken.
 */
export const neededNoUpstream = (status: string): boolean => /^[1-4]\d\d$/.test(status) && !/^4(60|99)$/.test(status);

/** An Istio sidecar also logs the calls that its app makes, whereas a gateway has only outbound ones. */
export function outboundCallsAmong(clusters: (string | undefined)[]): (cluster: string) => boolean {
  const isSidecar = clusters.some((cluster) => cluster?.startsWith('inbound|'));
  return (cluster) => isSidecar && /^(outbound|PassthroughCluster|BlackHoleCluster)/.test(cluster);
}
