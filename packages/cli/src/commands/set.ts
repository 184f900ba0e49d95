import { randomUUID } from 'node:crypto';
import { InputError, quote, readValue, values } from '@tidegate/base';
import { type Bus, storageFlags } from '@tidegate/bus';
import { nearestKey, POLICY_PREFIX, policyKeys, spellingsOf, splitLabel } from '@tidegate/core/policy';
import { policyOf, type RevisionRecord, revisionId, revisionName, revisionRecord } from '@tidegate/protocol';
import { annotationName, defineCommand, flag, jsonFlag, policyFlags, print, printable } from '@tidegate/runtime';
import { followRollout, orderRun } from '../connection/live-run.ts';
import { withBus } from '../connection/with-bus.ts';
import { findNats, writerFlags } from '../connection/with-client.ts';
import { changeAnnotations } from '../local/annotations.ts';
import { ownerOf } from '../local/name-owner.ts';

function annotationToUnset(key: string): string {
  const name = annotationName(key);
  const bare = name.replace(POLICY_PREFIX, '');
  if (splitLabel(bare) || policyKeys.some((known) => spellingsOf(known).includes(name))) return name;
  const closest = nearestKey(bare);
  throw new InputError(`--unset: ${quote(key)} is not a policy key; did you mean ${closest}?`);
}

export const command = defineCommand({
  name: 'set',
  description: `
    Changes the policy of a live 'tidegate run'. If a setting of the sidecar changes, such as --concurrency-limit,
    the replicas are then replaced as by 'tidegate restart'.

    With --nats it also registers a revision that no actuator manages, for when you start and stop the pods yourself. Put
    'tidegate queue-proxy' in front of each pod, follow the decisions with 'tidegate watch' or tidegate/client,
    and apply desiredReplicas in your own way.

    The pods that report are its ready pods. One that stops without draining counts as unknown for a window, and
    scale does not fall meanwhile.

    On a revision that exists, it changes only what you name.`,
  examples: [
    'tidegate set default/app --min-scale 2',
    'tidegate set shop/web --nats 127.0.0.1:4222 --target 10 --max-scale 20',
    'tidegate set shop/web --nats 127.0.0.1:4222 --replicas 4',
    'tidegate set shop/web --nats 127.0.0.1:4222 --unset max-scale',
  ],
  positionals: ['NAMESPACE/NAME'],
  flags: {
    replicas: flag.optional('replicas', values.integer(0), 'How many pods you have asked for, ready or not.', {
      whenUnset: 'as before; 0 for a new revision',
    }),
    unset: flag.repeated('unset', values.text('KEY'), 'A policy key to put back to its default.'),
    json: jsonFlag,
    ...writerFlags,
    ...storageFlags,
  },
  policy: policyFlags,
  async run({ flags, positionals: [text = ''], annotations, log, signal }) {
    const revision = readValue(revisionName, text, 'the revision');
    const change = { set: annotations, unset: flags.unset.map(annotationToUnset) };

    function tell(verb: string, record: RevisionRecord): void {
      const { replicas, annotations } = record;
      const keys = policyOf(record).settings.map(({ key, text }) => `${key}=${text}`);
      const summary = `${verb} ${revisionId(revision)}: replicas ${replicas}, ${keys.join(' ') || 'the default policy'}`;
      print(flags.json ? JSON.stringify({ ...revision, replicas, annotations }) : printable(summary));
    }

    async function changeRun(bus: Bus, stored: RevisionRecord): Promise<void> {
      if (flags.replicas !== undefined) throw new InputError('a run chooses its own replicas; use --paused-replicas');
      const { rollout, ...state } = await orderRun(bus, revision, { kind: 'set', ...change });
      tell('updated', { ...stored, ...state });
      if (rollout.isUnderWay) await followRollout(bus, revision, { log, signal });
    }

    const nats = await findNats(flags, signal);
    await withBus({ ...flags, nats }, log, async (bus) => {
      const stored = await bus.registry.get(revision);
      if (stored?.manager === 'PROCESS' && ownerOf(stored)) return changeRun(bus, stored);
      if (stored?.manager === 'KUBERNETES') {
        throw new InputError(`${revisionId(revision)} belongs to ${ownerOf(stored)}; change its policy there`);
      }
      // A misspelt name would otherwise be registered in the run's NATS, where nothing applies its decisions.
      if (nats !== flags.nats) {
        throw new InputError(`the run has no revision ${revisionId(revision)}; to register a new one, give --nats`);
      }

      const before = stored?.manager === 'NONE' ? stored : revisionRecord({ ...revision, uid: randomUUID() });
      const replicas = flags.replicas ?? before.replicas;
      const record = { ...before, annotations: changeAnnotations(before.annotations, change), replicas };
      // It throws for a policy that contradicts itself, which is then not stored.
      policyOf(record);
      await bus.registry.put(record);
      tell(before === stored ? 'updated' : 'registered', record);
    });
  },
});
