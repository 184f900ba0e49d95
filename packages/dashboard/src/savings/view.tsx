import { DAY_MS } from '@tidegate/base';
import type { Savings } from '@tidegate/client';
import { describeUnreadable, totalSavings, whileInCharge } from '@tidegate/client/savings';
import { useMemo, useState } from 'preact/hooks';
import { podHourPrice, revisionLink, type SavingsPlace, savingsLink } from '../address/route.ts';
import { navigate } from '../address/use-route.ts';
import type { System } from '../gateway/system.ts';
import { Empty, Notice, PageTitle } from '../parts/basics.tsx';
import { CopyLink } from '../parts/copy-link.tsx';
import { lastNightPreset, lastPreset, RangePicker } from '../parts/range-picker.tsx';
import { InCharge, InShadow } from './account.tsx';
import { Breakdown } from './breakdown.tsx';
import { useSavings } from './use-savings.ts';

const PRESETS = [
  ...[1, 7, 30].map((days) => lastPreset(days * DAY_MS)),
  { label: 'All that is kept', range: undefined },
];

function Price({ place }: { place: SavingsPlace }) {
  // The address has the number, and this has what is being typed, such as "0.".
  const [typed, setTyped] = useState<string>();
  const isMistaken = !!typed?.trim() && podHourPrice.read(typed.trim()) === undefined;
  return (
    <label class="price">
      Price of a pod-hour
      <input
        inputMode="decimal"
        placeholder="optional"
        aria-invalid={isMistaken}
        value={typed ?? place.price ?? ''}
        onInput={({ currentTarget: { value } }) => {
          setTyped(value);
          navigate(savingsLink({ ...place, price: podHourPrice.read(value.trim()) }), { replace: true });
        }}
        onBlur={() => isMistaken || setTyped(undefined)}
      />
      {isMistaken && <span class="mistake">Give a number, such as 0.04.</span>}
    </label>
  );
}

function Accounts({ savings: { revisions }, place }: { savings: Savings; place: SavingsPlace }) {
  const total = useMemo(() => totalSavings(revisions.map(whileInCharge)), [revisions]);
  if (revisions.length === 0) return <Empty>Nothing was observed in this range, so no saving is known.</Empty>;
  return (
    <>
      <div class="pair">
        <InCharge total={total} revisions={revisions} price={place.price} />
        {total.shadow && <InShadow shadow={total.shadow} revisions={revisions} price={place.price} />}
      </div>
      {!place.name && <Breakdown revisions={revisions} place={place} />}
    </>
  );
}

export function SavingsView({ system, place }: { system: System; place: SavingsPlace }) {
  const { namespace, name, range, price } = place;
  const { value, problem, isPending } = useSavings(system, place);
  const savings = isPending ? undefined : value;
  const period = savings && { fromMs: Date.parse(savings.since), toMs: Date.parse(savings.until) };
  const subject = [namespace, name].filter(Boolean).join('/');
  const slash = <span class="slash">/</span>;

  return (
    <>
      <div class="title">
        <PageTitle title={subject ? `Savings of ${subject}` : 'Savings'}>
          {namespace ? <a href={savingsLink({ range, price })}>Savings</a> : 'Savings'}
          {namespace && slash}
          {name ? <a href={savingsLink({ namespace, range, price })}>{namespace}</a> : namespace}
          {name && slash}
          {name}
        </PageTitle>
        {name && <a href={revisionLink(subject, { range: range ?? period })}>See its history</a>}
        <Price place={place} />
      </div>
      <RangePicker
        presets={[lastNightPreset(system.nowMs), ...PRESETS]}
        {...{ range, period }}
        nowMs={system.nowMs}
        onPick={(picked) => navigate(savingsLink({ ...place, range: picked }))}
      >
        {period && <CopyLink link={() => savingsLink({ ...place, range: period })} />}
      </RangePicker>
      {problem && !system.isStale && <Notice tone="danger">The savings cannot be worked out: {problem}.</Notice>}
      {savings?.unreadable && <Notice tone="warning">{describeUnreadable(savings.unreadable)}</Notice>}
      {savings ? <Accounts savings={savings} place={place} /> : !problem && <Empty>Adding up…</Empty>}
    </>
  );
}
