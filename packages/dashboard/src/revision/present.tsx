import type { RevisionDetail } from '@tidegate/client';
import { Empty } from '../parts/basics.tsx';
import { formatMoment, timeOf } from '../time/format.ts';
import { Claims, Objective, Pods, Policy, Working } from './reasoning.tsx';
import { Verdict } from './verdict.tsx';

/** @param isStale It is the last that was heard, and may no longer hold. */
export function Present({ detail, isStale }: { detail: RevisionDetail; isStale: boolean }) {
  const { decision, settings, policyValid } = detail;
  return (
    <>
      <section class="card verdict" aria-label="Current decision">
        <header>
          <h2>{isStale ? 'The last decision' : 'Now'}</h2>
          {decision && <span class="aside">{formatMoment(timeOf(decision))}</span>}
        </header>
        {decision ? <Verdict decision={decision} /> : <Empty>Nothing has been decided yet.</Empty>}
      </section>
      {decision && (
        <>
          <Objective decision={decision} />
          <Claims decision={decision} />
          <Working decision={decision} />
          <Pods decision={decision} />
        </>
      )}
      <Policy title="Policy" settings={settings} whyNone={policyValid ? undefined : 'The policy cannot be used.'} />
    </>
  );
}
