import { SECOND_MS } from '@tidegate/base';
import { ANSWERED_BY_PROXY, neededNoUpstream, reasonToLeaveOut } from '../left-out.ts';
import { IN_QUOTES, type LogFormat } from './format.ts';

const TIME = String.raw`\d{4}-\d\d-\d\dT[\d:.]+Z`;
const SECONDS = String.raw`(-1|\d+(?:\.\d+)?)`;
/** A Classic Load Balancer's lines have no type. They end at the user agent or soon after, as the ALB's once did. */
const LINE = new RegExp(
  String.raw`(?:(https?|h2|grpcs?|wss?) )?(${TIME}) \S+ \S+ \S+ ${SECONDS} ${SECONDS} ${SECONDS} (\d+|-) \S+ \d+ \d+ ` +
    String.raw`"(${IN_QUOTES})"(?: "(${IN_QUOTES})"(?: \S+ \S+ (\S+)(?: \S+ \S+ \S+ \S+ (${TIME}))?)?)?`,
);

const DURATION = 'target_processing_time (s) as its duration';
const WITH_START = `request_creation_time as a request's start and ${DURATION}`;
const WITH_END = `time as a request's end and ${DURATION}`;
const CLASSIC = "time as a request's start and backend_processing_time (s) as its duration";

/** -1 means that the step did not end: no target was found, or it closed the connection or timed out. */
const stepMs = (seconds = '-1') => (seconds === '-1' ? undefined : Number(seconds) * SECOND_MS);

export const alb: LogFormat = {
  name: 'an AWS load balancer log',
  pattern: LINE,
  open: (_, options) => (line) => {
    const match = LINE.exec(line);
    if (!match) return undefined;
    const [, type, time = '', before, atTarget, after, status = '', request = '', userAgent = '', group, start] = match;
    if (!type && request.startsWith('- - -')) return 'TCP connection';
    const reason = reasonToLeaveOut({ status: type?.startsWith('ws') ? '101' : status, userAgent, request }, options);
    if (reason) return reason;
    const durationMs = stepMs(atTarget);
    if (durationMs === undefined && neededNoUpstream(status)) return ANSWERED_BY_PROXY;
    const upstream = group?.split('/')[1];
    if (start) return { fields: WITH_START, time: start, elapsedMs: 0, durationMs, upstream };
    if (!type) return { fields: CLASSIC, time, elapsedMs: 0, durationMs };
    const elapsedMs = (stepMs(before) ?? 0) + (durationMs ?? 0) + (stepMs(after) ?? 0);
    return { fields: WITH_END, time, elapsedMs, durationMs, upstream };
  },
};
