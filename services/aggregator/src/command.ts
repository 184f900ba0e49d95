import { hostname } from 'node:os';
import { setFlagsFromString } from 'node:v8';
import { InputError, values } from '@tidegate/base';
import { historyFlags, natsFlags, storageFlags } from '@tidegate/bus';
import { reportSecret, reportSecretFlag } from '@tidegate/bus/signature';
import { adminFlag, defineService, flag } from '@tidegate/runtime';
import { startAggregator } from './aggregator.ts';

const shardId = values.matching('ID', /^[\w.:-]{1,253}$/, 'up to 253 letters, digits and the signs _ . : -');

export const aggregatorCommand = defineService({
  name: 'aggregator',
  description: `Runs one shard: it turns the reports of its revisions into decisions.

To share the work, start another with a different --id. The shards find each other through NATS, divide the revisions, and hand each one on with its history when a shard joins, stops or dies.`,
  examples: [
    'tidegate aggregator --nats nats://127.0.0.1:4222 --id one',
    'tidegate aggregator --nats nats-0,nats-1,nats-2 --nats-replicas 3 --max-revisions 2000',
  ],
  flags: {
    ...natsFlags,
    ...storageFlags,
    ...historyFlags,
    id: flag.optional(
      'id',
      shardId,
      'Its name among the shards. One that restarts under its name gets its revisions back.',
      {
        whenUnset: 'the host name',
      },
    ),
    maxRevisions: flag.withDefault(
      'max-revisions',
      values.integer(0),
      '0',
      'The most revisions that it takes; 0 means no limit. One that fits on no shard keeps its scale.',
    ),
    secret: { ...reportSecretFlag, whenUnset: 'signatures are not checked' },
    formerSecret: flag.optional('former-report-secret', reportSecret, 'One that is being replaced, and still holds.'),
    isRequired: flag.switch('require-signatures', 'Drop unsigned reports too. Forged ones are always dropped.'),
    admin: adminFlag,
  },
  // A busy port must be found before any revision has been moved here.
  opensAdminFirst: true,
  async start({ flags, log, metrics }) {
    // Each revision's latest figures live for a second, long enough to reach V8's old generation. Left alone,
    // V8 lets that garbage grow to three times the live heap before it collects.
    setFlagsFromString('--heap-growing-percent=50');
    // Young collections are short here, and helper threads spend more on joining in than they save.
    setFlagsFromString('--no-parallel-scavenge');
    const { id = hostname(), maxRevisions, secret, formerSecret, isRequired } = flags;
    if (!secret && (isRequired || formerSecret)) {
      throw new InputError(`--${isRequired ? 'require-signatures' : 'former-report-secret'} needs --report-secret`);
    }
    const signatures = secret ? { secret, formerSecret, isRequired } : undefined;
    const aggregator = await startAggregator({ nats: flags, id, maxRevisions, signatures, log, metrics });
    return {
      whyNotReady: aggregator.whyNotReady,
      warning: () => aggregator.storageProblem() ?? aggregator.historyProblem(),
      stopSteps: [() => aggregator.close()],
    };
  },
});
