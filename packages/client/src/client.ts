import type { HistoryClient } from './history-types.ts';
import { textOf } from './shared/start-values.ts';
import { createTransport, type Query } from './transport.ts';
import type { Client, ClientOptions, RevisionSummary } from './types.ts';
import { watch } from './watch.ts';

interface RevisionPage {
  revisions: RevisionSummary[];
  nextPageToken: string;
}

const pathOf = ({ namespace, name }: { namespace: string; name: string }): string =>
  `v1/revisions/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}`;

/** A client of the gateway's HTTP API, for Node and browsers. It holds no connection between calls. */
export function createClient(options: ClientOptions): Client & HistoryClient {
  const get = createTransport(options);

  async function getJson<Reply>(path: string, query: Query, signal?: AbortSignal): Promise<Reply> {
    let text = '';
    for await (const piece of get(path, query, 'application/json', signal)) text += piece;
    return JSON.parse(text);
  }

  return {
    async listRevisions({ namespace, signal } = {}) {
      const revisions: RevisionSummary[] = [];
      let pageToken: string | undefined;
      do {
        const page = await getJson<RevisionPage>('v1/revisions', { namespace, pageToken }, signal);
        revisions.push(...page.revisions);
        pageToken = page.nextPageToken;
      } while (pageToken);
      return revisions;
    },
    getRevision: (revision, { signal } = {}) => getJson(pathOf(revision), {}, signal),
    getHistory: async (revision, { since, until, step, signal } = {}) =>
      getJson(`${pathOf(revision)}/history`, { since: textOf(since), until: textOf(until), step }, signal),
    getDecisionAt: async (revision, at, { signal } = {}) =>
      getJson(`${pathOf(revision)}/decision`, { at: textOf(at) }, signal),
    getSavings: async ({ namespace, name, since, until, signal } = {}) =>
      getJson('v1/savings', { namespace, name, since: textOf(since), until: textOf(until) }, signal),
    listShards: ({ signal } = {}) => getJson('v1/shards', {}, signal),
    watch: (watchOptions = {}) => watch(get, watchOptions),
  };
}
