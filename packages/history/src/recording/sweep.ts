import { HOUR_MS, messageOf } from '@tidegate/base';
import type { Log } from '@tidegate/runtime';
import { file } from './filing.ts';
import { OpenPage, type PageStore } from './open-page.ts';

/** An open page that has not been written for this long belongs to a revision that is gone. */
const ABANDONED_AFTER_MS = HOUR_MS;

/** Files and removes the open pages of revisions that are gone. One shard is enough to do it. */
export async function sweep(store: PageStore, nowMs: number, log: Log): Promise<void> {
  const isAbandoned = ({ storedAtMs }: { storedAtMs: number }) => nowMs - storedAtMs >= ABANDONED_AFTER_MS;
  const warn = (error: unknown) => log.warn({ error: messageOf(error) }, "cannot file a former revision's history");
  const pages = (await store.readAll('open', {}, { headersOnly: true }).catch(warn)) ?? [];
  for (const { revision } of pages.filter(isAbandoned)) {
    try {
      const page = new OpenPage(revision, store);
      await page.load();
      if (!isAbandoned(page)) continue;
      await page.handOver(Infinity, (all) => file(store, revision, all, nowMs));
      await page.remove();
    } catch (error) {
      warn(error);
    }
  }
}
