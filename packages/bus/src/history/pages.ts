import { type RevisionFilter, type RevisionName, revisionTokens } from '@tidegate/protocol';
import { millis } from 'nats';
import { append } from '../connection/jetstream/append.ts';
import { RefusedWrite } from '../connection/jetstream/errors.ts';
import { type Latest, lastMessages } from '../connection/jetstream/latest.ts';
import { infoOf } from '../connection/jetstream/stores.ts';
import { lastMessage, purge, type StoredMessage } from '../connection/jetstream/streams.ts';
import type { Link, Session } from '../connection/link.ts';
import { ensureShelves, prefixOf, type Shelf, storeOf, streamOf } from './shelves.ts';

export { RefusedWrite } from '../connection/jetstream/errors.ts';
export { historyProblemOf } from '../connection/jetstream/storage-problem.ts';
export type { Shelf } from './shelves.ts';

/** While the streams cannot be made, thousands of writes would each ask for them. */
const LEAST_ENSURING_GAP_MS = 5000;

/** A revision has one page on each shelf, but on `weeks` one for each week since 1970. */
export type PageName = { revision: RevisionName } & (
  | { shelf: Exclude<Shelf, 'weeks'> }
  | { shelf: 'weeks'; week: number }
);

const subjectOf = (page: PageName): string =>
  `${prefixOf(page.shelf)}.${page.shelf === 'weeks' ? `${page.week}.` : ''}${revisionTokens(page.revision)}`;

/**
 * The pages of history, as bytes. A page is replaced whole, so a revision's past is a few messages that are each
 * found by their subject, and no reader walks a stream that thousands of revisions share.
 */
export class HistoryPages {
  #ensuring: { done: Promise<void>; atMs: number; session: Session } | undefined;
  #isInDoubt = false;
  readonly #link: Link;

  constructor(link: Link) {
    this.#link = link;
  }

  get connected(): boolean {
    return this.#link.connected;
  }

  /** As NATS has it: Infinity for no limit, and 0 where no history has been kept. */
  async retentionMs(): Promise<number> {
    const info = await infoOf(await this.#link.requireSession(), storeOf('weeks'));
    return info ? millis(info.config.max_age) || Infinity : 0;
  }

  async read(page: PageName): Promise<StoredMessage | undefined> {
    return lastMessage(await this.#link.requireSession(), streamOf(page.shelf), subjectOf(page));
  }

  async readAll(shelf: 'open' | 'totals', filter: RevisionFilter, { headersOnly = false } = {}): Promise<Latest[]> {
    const session = await this.#link.requireSession();
    return lastMessages(session, storeOf(shelf), filter, { headersOnly });
  }

  /**
   * Gives the page's new sequence. It does not wait for a connection.
   * @param after The sequence that the page has now, or 0 for none.
   * @throws RefusedWrite where it has another.
   */
  async write(page: PageName, data: Uint8Array, after: number): Promise<number> {
    const { session } = this.#link;
    if (!session) throw new Error('not connected to NATS');
    try {
      await this.#ensure(session);
      return await append(session, subjectOf(page), data, { after });
    } catch (error) {
      // The stream may be gone.
      if (!(error instanceof RefusedWrite)) this.#isInDoubt = true;
      throw error;
    }
  }

  /** Leaves a page that has been written since it had this sequence. */
  async remove(page: PageName, sequence: number): Promise<void> {
    const session = await this.#link.requireSession();
    await purge(session, streamOf(page.shelf), { filter: subjectOf(page), seq: sequence + 1 });
  }

  #ensure(session: Session): Promise<void> {
    const [last, atMs] = [this.#ensuring, performance.now()];
    if (last?.session === session && !(this.#isInDoubt && atMs - last.atMs >= LEAST_ENSURING_GAP_MS)) return last.done;
    this.#isInDoubt = false;
    this.#ensuring = { done: ensureShelves(session, this.#link.settings), atMs, session };
    return this.#ensuring.done;
  }
}
