// Stands in for thousands of sidecars. Encoding each report would take most of a core from what is being measured,
// so each pod's message is encoded once, and its sequence and figures are rewritten in place.
import { connect } from 'node:net';
import { reportKeyOf, signReport } from '@tidegate/bus/signature';
import { encodeReport, statsSubject } from '@tidegate/protocol';
import { steadyStat } from '../../e2e/support/shards.ts';

const TICK_MS = 10;
const TICKS_A_SECOND = 1000 / TICK_MS;
/** After a stall the senders catch up by steps, so that their own process still follows decisions. */
const MOST_TICKS_AT_ONCE = 7;
const SEQUENCE_TAG = Buffer.of(0xb0, 0x06);
/** A load whose bytes are easy to find in a message. */
const MARKER_LOAD = 7.25;

function bytesOf(value: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleLE(value);
  return bytes;
}

function frameOf(revision, report: Uint8Array): Buffer {
  const heading = Buffer.from(`PUB ${statsSubject(revision)} ${report.length}\r\n`);
  return Buffer.concat([heading, report, Buffer.from('\r\n')]);
}

function senderOf(revision, podName: string, firstSequence: number, nextLoad: () => number, secret?: string) {
  const key = secret && reportKeyOf(secret, revision.namespace);
  const signed = (report: Uint8Array) => (key ? signReport(report, key) : report);
  const report = Buffer.from(encodeReport(revision, steadyStat(podName, firstSequence, MARKER_LOAD)));
  const frame = frameOf(revision, signed(report));
  const reportAt = frame.indexOf('\n') + 1;
  const [loadAt, rateAt] = [report.indexOf(bytesOf(MARKER_LOAD)), bytesOf(10 * MARKER_LOAD)];
  const [arrivalsAt, completionsAt] = [report.indexOf(rateAt), report.lastIndexOf(rateAt)];
  const sequenceAt = report.lastIndexOf(SEQUENCE_TAG) + SEQUENCE_TAG.length;
  let sequence = firstSequence;
  return {
    next() {
      const load = nextLoad();
      report[sequenceAt] = 0x80 | (sequence & 0x7f);
      report[sequenceAt + 1] = sequence++ >> 7;
      report.writeDoubleLE(load, loadAt);
      report.writeDoubleLE(10 * load, arrivalsAt);
      report.writeDoubleLE(10 * load, completionsAt);
      frame.set(signed(report), reportAt);
      return frame;
    },
    last: () =>
      frameOf(revision, signed(encodeReport(revision, { ...steadyStat(podName, sequence, 0), draining: true }))),
  };
}

/**
 * @param firstSequence From 128, and the last is under 16,384, so that each takes two bytes.
 * @param secret Without it, reports are not signed.
 */
export function startSenders(natsPort: number, firstSequence: number, secret?: string) {
  const byTick = Array.from({ length: TICKS_A_SECOND }, () => new Set<ReturnType<typeof senderOf>>());
  const socket = connect(natsPort, '127.0.0.1').on('data', (data) => data.includes('PING') && socket.write('PONG\r\n'));
  socket.write('CONNECT {"verbose":false}\r\n');
  let startedMs: number | undefined;
  let tick = 0;
  const timer = setInterval(() => {
    startedMs ??= performance.now();
    const due = Math.min((performance.now() - startedMs) / TICK_MS, tick + MOST_TICKS_AT_ONCE);
    const frames = [];
    for (; tick < due; tick++) for (const sender of byTick[tick % TICKS_A_SECOND]) frames.push(sender.next());
    socket.write(Buffer.concat(frames));
  }, TICK_MS);

  return {
    /**
     * Has a pod report once a second. Gives the function that drains it.
     * @param phase Where in the second, from 0 to under 1.
     */
    add(revision, podName: string, phase: number, nextLoad: () => number): () => void {
      const sender = senderOf(revision, podName, firstSequence, nextLoad, secret);
      const senders = byTick[Math.floor(phase * TICKS_A_SECOND)].add(sender);
      return () => {
        senders.delete(sender);
        socket.write(sender.last());
      };
    },
    stop() {
      clearInterval(timer);
      socket.destroy();
    },
  };
}
