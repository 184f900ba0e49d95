// Six eventful hours of made-up traffic, played through the real scaler and recorder.
import { HOUR_MS, MINUTE_MS, SECOND_MS } from '@tidegate/base';
import { playHistory } from '@tidegate/history/testing';
import { web } from './system.ts';

const startMs = (Math.floor(Date.now() / HOUR_MS) - 7) * HOUR_MS;
const at = (minutes: number, seconds = 0) => startMs + minutes * MINUTE_MS + seconds * SECOND_MS;

export const NIGHT = {
  fromMs: startMs,
  toMs: at(360),
  schedule: { fromMs: at(30), toMs: at(60) },
  outage: { fromMs: at(100), toMs: at(120) },
  overload: { fromMs: at(170), toMs: at(215) },
  /** max-scale is raised from 8 to 20. */
  raisedMs: at(190),
  /** Far shorter than a step, and well after the start of its own. */
  burst: { fromMs: at(288, 20), toMs: at(288, 40) },
};

export const isIn = ({ fromMs, toMs }, timeMs: number) => timeMs >= fromMs && timeMs < toMs;

function standingAt(timeMs: number) {
  const minutes = (timeMs - startMs) / MINUTE_MS;
  const ripple = 1 + 0.05 * Math.sin(minutes / 2.3) + 0.04 * Math.sin(minutes * 1.1) + 0.08 * Math.sin(minutes * 23);
  const { fromMs, toMs } = NIGHT.overload;
  const crowd = isIn(NIGHT.overload, timeMs)
    ? 85 * Math.sin((Math.PI * (timeMs - fromMs)) / (toMs - fromMs)) ** 0.6
    : 0;
  const isShort = crowd > 65 && timeMs < NIGHT.raisedMs;
  const span = [NIGHT.schedule.fromMs, NIGHT.schedule.toMs].map((ms) => new Date(ms).toISOString().slice(0, 16));
  return {
    concurrency: isIn(NIGHT.burst, timeMs) ? 150 : (24 + 10 * Math.cos(minutes / 62) + crowd) * ripple,
    serviceMs: isShort ? 170 : 100,
    failedShare: isShort ? 0.04 : 0,
    unwatched: isIn(NIGHT.outage, timeMs),
    policy: { target: 10, 'max-scale': timeMs < NIGHT.raisedMs ? 8 : 20, schedule: `${span.join('..')} min-scale=7` },
  };
}

export const playNight = (pages) =>
  playHistory(pages, web, { sinceMs: NIGHT.fromMs, untilMs: NIGHT.toMs, at: standingAt, sidecarShare: 0.05 });
