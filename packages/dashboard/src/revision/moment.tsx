import { count } from '@tidegate/base';
import type { HistoryChange, PastDecision } from '@tidegate/client';
import { describePolicyChange } from '@tidegate/client/past';
import type { RevisionName } from '@tidegate/protocol';
import { useEffect, useRef } from 'preact/hooks';
import { navigate } from '../address/use-route.ts';
import type { System } from '../gateway/system.ts';
import { useAnswer } from '../gateway/use-answer.ts';
import { Empty, Notice } from '../parts/basics.tsx';
import { formatMoment, formatOffset, isoOf, timeOf } from '../time/format.ts';
import { Claims, Objective, Pods, Policy, Working } from './reasoning.tsx';
import { StepFigures } from './step-figures.tsx';
import { lastingMs } from './use-past.ts';
import { Verdict } from './verdict.tsx';

interface MomentProps {
  system: System;
  revision: RevisionName;
  atMs: number;
  /** Those of the range, to step through. */
  changes: HistoryChange[];
  linkAt(atMs: number | undefined): string;
}

function InForce({ past, change }: { past: PastDecision; change: HistoryChange | undefined }) {
  const { decision, observed, abridged, omittedChanges } = past;
  return (
    <>
      {!observed && (
        <Notice tone="held">
          <b>Nobody was observing.</b> No shard was deciding then, so the load is unknown and the pods were left as they
          were. This is the last decision before that.
        </Notice>
      )}
      {omittedChanges > 0 && (
        <Notice tone="held">
          The history left out {count(omittedChanges, 'change')} after this decision, so another may have been in force.
        </Notice>
      )}
      {change?.kinds.includes('policy') && (
        <p class="policy-change">The policy changed: {describePolicyChange(change)}</p>
      )}
      <Verdict decision={decision} />
      <p class="aside">
        Decided at {formatMoment(timeOf(decision))} by the shard <code>{decision.shard}</code>.{' '}
        {abridged &&
          'Abridged: the history keeps the decisions that changed something, with rounded figures and no list of pods.'}
      </p>
    </>
  );
}

function Details({ past }: { past: PastDecision }) {
  const { decision, settings, step, abridged } = past;
  // The settings come from the history, which may have nothing of this time.
  const whyNone = abridged || step.desiredReplicas !== undefined ? undefined : 'The policy of that time is not stored.';
  const title = decision.reason === 'invalid-policy' ? 'The last valid policy' : 'Policy then';
  return (
    <>
      <Claims decision={decision} />
      <Working decision={decision} />
      <Objective decision={decision} />
      <StepFigures past={past} />
      {!abridged && <Pods decision={decision} />}
      <Policy title={title} settings={settings} whyNone={whyNone} />
    </>
  );
}

/** The decision that was in force at a chosen moment. */
export function Moment({ system, revision, atMs, changes, linkAt }: MomentProps) {
  const { value, problem, isPending } = useAnswer(system, String(atMs), {
    ask: (signal) => system.client.getDecisionAt(revision, isoOf(atMs), { signal }),
    lastsMs: () => lastingMs(atMs, system.clock.now()),
  });
  const heading = useRef<HTMLElement>(null);
  // A change may be chosen far down the page.
  useEffect(() => heading.current?.scrollIntoView({ block: 'nearest' }), [atMs]);

  const stepTo = (label: string, change: HistoryChange | undefined) => (
    <button
      type="button"
      class="small"
      aria-disabled={!change}
      onClick={() => change && navigate(linkAt(timeOf(change)))}
    >
      {label}
    </button>
  );
  // Until the answer comes, the heading stays that of the decision under it.
  const shownMs = value ? Date.parse(value.at) : atMs;

  return (
    <>
      <section class="card verdict moment" aria-label="Chosen moment" aria-busy={isPending}>
        <header ref={heading}>
          <h2>
            {formatMoment(shownMs)} <span class="aside">{formatOffset(shownMs)}</span>
          </h2>
          <a href={linkAt(undefined)}>Close</a>
        </header>
        {value && <InForce past={value} change={changes.find(({ time }) => time === value.decision.time)} />}
        {!value &&
          (problem ? <Notice tone="quiet">No decision can be shown: {problem}.</Notice> : <Empty>Loading…</Empty>)}
        <div class="buttons">
          {stepTo(
            'Previous change',
            changes.findLast((change) => timeOf(change) < atMs),
          )}
          {stepTo(
            'Next change',
            changes.find((change) => timeOf(change) > atMs),
          )}
        </div>
      </section>
      {value && <Details past={value} />}
    </>
  );
}
