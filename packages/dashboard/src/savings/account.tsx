// A saving as a sum that can be checked: what it is measured against, less the pods, less their sidecars.
import { count, figure } from '@tidegate/base';
import type { RevisionSavings, SavingsFigures, ShadowSavings } from '@tidegate/client';
import { formatCost, formatKnownShare, whileInCharge } from '@tidegate/client/savings';
import type { ComponentChildren } from 'preact';
import { Card, Empty, Meter, Table } from '../parts/basics.tsx';
import { formatPodHours, formatShare } from './wording.ts';

interface SumProps {
  /** What the saving is called where it is one, and where it is a loss. */
  outcomes: [saving: string, loss: string];
  against: { label: string; short: string; podHours: number };
  pods: { label: string; podHours: number };
  sidecarPodHours: number | undefined;
  savedPodHours: number;
  price: number | undefined;
  children: ComponentChildren;
}

function Sum({ outcomes, against, pods, sidecarPodHours, savedPodHours, price, children }: SumProps) {
  const [isLoss, size] = [savedPodHours < 0, Math.abs(savedPodHours)];
  const most = Math.max(against.podHours, pods.podHours);
  const terms = [
    { ...against, tone: 'quiet' },
    { label: `Less ${pods.label}`, podHours: pods.podHours, tone: 'busy' },
    { label: "Less their sidecars' requests", podHours: sidecarPodHours, tone: 'busy' },
    { label: outcomes[0], podHours: savedPodHours, tone: 'good' },
  ] as const;
  return (
    <>
      <p class={`headline ${isLoss ? 'warning' : 'good'}`}>
        {outcomes[isLoss ? 1 : 0]} <b>{formatPodHours(size)} pod-hours</b>
        {price !== undefined && (
          <>
            , worth&nbsp;<b>{formatCost(size * price)}</b>
          </>
        )}{' '}
        {against.podHours > 0 && (
          <span class="muted">
            {formatShare(size, against.podHours)} of {against.short}
          </span>
        )}
      </p>
      <Table headings={['', '', '#Pod-hours', ...(price === undefined ? [] : ['#Cost'])]} look="sum">
        {terms.map(({ label, podHours, tone }) => (
          <tr key={label}>
            <th scope="row" class="name">
              {label}
            </th>
            <td class="bar optional">
              {podHours !== undefined && <Meter value={Math.max(0, podHours)} most={most} tone={tone} />}
            </td>
            <td class="number">{podHours === undefined ? 'not counted' : formatPodHours(podHours)}</td>
            {price !== undefined && <td class="number">{podHours !== undefined && formatCost(podHours * price)}</td>}
          </tr>
        ))}
      </Table>
      <ul class="remarks">{children}</ul>
    </>
  );
}

/** @param revisions Those that had pods. */
function Sidecars({ revisions }: { revisions: RevisionSavings[] }) {
  if (revisions.length === 0) return null;
  const uncounted = revisions.filter(({ sidecarPodHours }) => sidecarPodHours === undefined).length;
  const whose =
    uncounted < revisions.length ? ` for ${figure(uncounted)} of ${count(revisions.length, 'revision')} with pods` : '';
  return (
    <li>
      {uncounted < revisions.length && 'What the sidecars request is counted in pods of the app. '}
      {uncounted > 0 &&
        `Sidecars could not be counted${whose}, as happens where the app itself requests no CPU or memory. What they use makes the true saving smaller.`}
    </li>
  );
}

interface AccountProps {
  total: SavingsFigures;
  revisions: RevisionSavings[];
  price: number | undefined;
}

export function InCharge({ total, revisions, price }: AccountProps) {
  const [only] = revisions.length === 1 ? revisions : [];
  const fleet = only
    ? `${count(only.peakReplicas, 'pod')}, the most that it had`
    : 'the most pods that each revision had';
  const known = `${formatKnownShare(total.knownShare)} of the range is known${only ? '' : ', on average over the revisions'}`;
  if (total.shadow && total.peakPodHours === 0) {
    return (
      <Card title="With Tidegate in charge">
        <Empty>In this range it was in charge of no pods, so it saved nothing. {known}.</Empty>
      </Card>
    );
  }
  return (
    <Card title="With Tidegate in charge" aside={`${formatKnownShare(total.knownShare)} known`}>
      <Sum
        outcomes={['Saved', 'Cost an extra']}
        against={{ label: 'The baseline: a fixed fleet', short: 'the baseline', podHours: total.peakPodHours }}
        pods={{ label: 'the pods that ran', podHours: total.podHours }}
        sidecarPodHours={total.sidecarPodHours}
        savedPodHours={total.savedPodHours}
        price={price}
      >
        <li>The baseline is a fixed fleet of {fleet} in the range, without sidecars.</li>
        <li>{known}. The rest counts on neither side.</li>
        <Sidecars revisions={revisions.filter((revision) => whileInCharge(revision).podHours > 0)} />
        {total.shadow && <li>Time in shadow is left out here, since another autoscaler was in charge.</li>}
      </Sum>
    </Card>
  );
}

export function InShadow({ shadow, revisions, price }: Omit<AccountProps, 'total'> & { shadow: ShadowSavings }) {
  const shadowed = revisions.filter((revision) => revision.shadow);
  const time = `${formatPodHours(shadow.hours)} hours${shadowed.length > 1 ? `, over ${count(shadowed.length, 'revision')}` : ''}`;
  return (
    <Card title="In shadow" aside={time}>
      <Sum
        outcomes={['Would have saved', 'Would have cost an extra']}
        against={{
          label: 'What the autoscaler in charge ran',
          short: 'what really ran',
          podHours: shadow.inChargePodHours,
        }}
        pods={{ label: 'what Tidegate decided on', podHours: shadow.tidegatePodHours }}
        sidecarPodHours={shadow.sidecarPodHours}
        savedPodHours={shadow.savedPodHours}
        price={price}
      >
        <li>None of this was saved: in shadow, Tidegate's decisions are not applied.</li>
        <Sidecars revisions={shadowed.filter((revision) => revision.shadow?.tidegatePodHours)} />
      </Sum>
    </Card>
  );
}
