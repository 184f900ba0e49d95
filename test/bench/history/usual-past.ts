// The past of a usual revision: a simulation through the real scaler, recorder and filing, copied to many revisions.
import { DAY_MS, MINUTE_MS } from '@tidegate/base';
import { connectBus } from '@tidegate/bus';
import { filingIntervalMsOf, MemoryPages, playHistory } from '@tidegate/history/testing';
import { quietLog } from '@tidegate/testing';

const TEMPLATE = { namespace: 'shop', name: 'template' };
const POLICY = { target: 10, 'min-scale': 1 };
/** Enough for 3,000 such revisions. */
export const HISTORY_BYTES = 2 * 2 ** 30;
/** Filing leaves about 7 minutes on an open page, and comes again after two hours at most. */
const OPEN_AGES_MINUTES = Array.from({ length: 114 }, (_, index) => 7 + index);

const normal = () => Math.sqrt(-2 * Math.log(1 - Math.random())) * Math.cos(2 * Math.PI * Math.random());

/** A daily wave from a fifth of `peak` in flight to all of it, with drift, chance, and a burst every eight hours. */
export function dailyLoad(peak) {
  let drift = 0;
  return (timeMs) => {
    drift = 0.995 * drift + 0.005 * normal();
    const wave = 0.6 + 0.4 * Math.sin((2 * Math.PI * timeMs) / DAY_MS);
    const mean = peak * wave * (1 + drift) * ((timeMs / MINUTE_MS) % 480 < 5 ? 2.5 : 1);
    const concurrency = Math.max(0, mean + Math.sqrt(mean / 5) * normal());
    return { concurrency, serviceMs: 100 * (1 + drift), failedShare: Math.random() < 0.01 ? 0.02 : 0, policy: POLICY };
  };
}

export async function playPast(lengthMs, peak, filingIntervalMs = undefined) {
  const [pages, untilMs] = [new MemoryPages(), Date.now()];
  const story = { sinceMs: untilMs - lengthMs, untilMs, at: dailyLoad(peak), sidecarShare: 0.1, filingIntervalMs };
  await playHistory(pages, TEMPLATE, story);
  return pages;
}

/** It has 2 to 20 pods. */
export async function playUsualPast(days) {
  const filed = await playPast(days * DAY_MS, 70);
  const { bytes } = filed;
  for (const [key, { name }] of filed.pages) if (name.shelf === 'open') filed.pages.delete(key);
  const opens = [];
  for (const minutes of OPEN_AGES_MINUTES) {
    const ageMs = minutes * MINUTE_MS;
    opens.push({ sinceMs: Date.now() - ageMs, pages: await playPast(ageMs, 70, Infinity) });
  }
  return { filed, opens, bytes };
}

/** At any point between two of its filings, so that pages come due as often as they do after days of work. */
function openPageFor(revision, opens) {
  const leastAgeMs = OPEN_AGES_MINUTES[0] * MINUTE_MS;
  const ageMs = leastAgeMs + Math.random() * (filingIntervalMsOf(revision) - leastAgeMs);
  const missMs = ({ sinceMs }) => Math.abs(Date.now() - sinceMs - ageMs);
  return opens.reduce((best, open) => (missMs(open) < missMs(best) ? open : best));
}

export async function seedPast(url, revisions, { filed, opens }) {
  const bus = connectBus({ nats: [url], historyBytes: HISTORY_BYTES }, { name: 'bench', log: quietLog });
  await bus.whenConnected();
  await filed.copyTo(bus.history, revisions);
  const chosen = revisions.map((revision) => openPageFor(revision, opens));
  for (const open of opens) {
    await open.pages.copyTo(
      bus.history,
      revisions.filter((_, index) => chosen[index] === open),
    );
  }
  await bus.close();
}
