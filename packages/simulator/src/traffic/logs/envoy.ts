import {
  ANSWERED_BY_PROXY,
  neededNoUpstream,
  OUTBOUND_CALL,
  outboundCallsAmong,
  reasonToLeaveOut,
} from '../left-out.ts';
import type { LogFormat } from './format.ts';

/** Istio puts further fields between the flags and the bytes, which differ by version, and its cluster at the end. */
const LINE = new RegExp(
  String.raw`\[(\d{4}-[^\]]{15,40})\] "([^"]*)" (\d+) [A-Za-z,-]+ (?:\S+ ){0,40}?\d+ \d+ (\d+|-) (?:\d+|-) ` +
    String.raw`"[^"]*"(?: "(.*?)" "[^"]*" "[^"]*" "([^"]*)"(?: (\S+))?)?`,
);

/** The upstream's service time ends at the reply's headers, while a pod is busy until the body ends. */
const FIELDS = "%START_TIME% as a request's start and %DURATION% (ms) as its duration";

export const envoy: LogFormat = {
  name: 'an Envoy or Istio log',
  pattern: LINE,
  open(sample, options) {
    const isOutboundCall = outboundCallsAmong(sample.map((line) => LINE.exec(line)?.[7]));
    return (line) => {
      const match = LINE.exec(line);
      if (!match) return undefined;
      const [, time = '', request = '', status = '', duration, userAgent = '', host, cluster = '-'] = match;
      if (request === '- - -') return 'TCP connection';
      if (isOutboundCall(cluster)) return OUTBOUND_CALL;
      if (host === '-' && neededNoUpstream(status)) return ANSWERED_BY_PROXY;
      const durationMs = duration === '-' || host === '-' ? undefined : Number(duration);
      const upstream = cluster.includes('|') ? cluster : undefined;
      const reason = reasonToLeaveOut({ status, userAgent, request }, options);
      return reason ?? { fields: FIELDS, time, elapsedMs: 0, durationMs, upstream };
    };
  },
};
