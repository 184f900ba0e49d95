// The parts of a decision, whether it is the present one or a past one.
import { figure } from '@tidegate/base';
import type { Decision, Setting } from '@tidegate/client';
import { competingClaims, leadingGauge, loadUnitOf, type ShownClaim } from '@tidegate/client/claims';
import { describeObjective, objectiveFigures } from '@tidegate/client/objective';
import { describeClaim, roughly } from '@tidegate/client/wording';
import { Badge, Card, Empty, Figures, Meter, Table } from '../parts/basics.tsx';

function claimsOf(decision: Decision): ShownClaim[] {
  const [only, ...others] = decision.claims ?? [];
  if (!only || others.length > 0) return competingClaims(decision);
  return [leadingGauge(decision) ?? { ...only, unit: loadUnitOf(decision) }];
}

export function Claims({ decision }: { decision: Decision }) {
  const claims = claimsOf(decision);
  if (claims.length === 0) return null;
  return (
    <Card title="Claims" aside="what each signal asks for">
      <Table headings={['Signal', '#Load', '#For each pod', '#Pods']}>
        {claims.map((claim) => {
          const [load, target, pods, remarks] = describeClaim({ ...claim, won: claim.won && claims.length > 1 });
          return (
            <tr key={claim.signal}>
              <th scope="row" class="name">
                {claim.signal} {remarks && <Badge label={remarks} tone={claim.known ? 'busy' : 'held'} />}
              </th>
              <td class="number">{load}</td>
              <td class="number">{target}</td>
              <td class="number">{claim.won ? <b>{pods}</b> : pods}</td>
            </tr>
          );
        })}
      </Table>
      {claims.some(({ signal, known }) => signal === 'requests' && known) && (
        <p class="aside">The load of requests is the window's average, which a burst can far exceed.</p>
      )}
    </Card>
  );
}

export function Objective({ decision }: { decision: Decision }) {
  if (!decision.objective) return null;
  return (
    <Card title="Latency objective">
      <p>{describeObjective(decision.objective)}</p>
      <Figures figures={objectiveFigures(decision)} />
    </Card>
  );
}

export function Working({ decision: { steps, hints } }: { decision: Decision }) {
  return (
    <Card title="How it was decided">
      {steps.length === 0 && <Empty>No steps are recorded for this decision.</Empty>}
      <ol class="steps">
        {steps.map(({ stage, text }, index) => (
          <li key={index}>
            <span>{stage === steps[index - 1]?.stage ? '' : stage}</span>
            <p>{text}</p>
          </li>
        ))}
      </ol>
      {hints.length > 0 && (
        <div class="hints">
          <h3>What would change it</h3>
          <ul>
            {hints.map((hint) => (
              <li key={hint}>{hint}</li>
            ))}
          </ul>
        </div>
      )}
    </Card>
  );
}

export function Pods({ decision }: { decision: Decision }) {
  const { pods, readyReplicas, capacity, metric, objective } = decision;
  const field = metric === 'rps' ? 'rps' : 'concurrency';
  const target = readyReplicas > 0 && capacity > 0 ? capacity / readyReplicas : undefined;
  const isLearned = target && roughly(target) === roughly(objective?.learnedTarget ?? 0);
  const most = 1.1 * Math.max(target ?? 0, ...pods.map((pod) => (pod.state === 'reporting' ? pod[field] : 0)));
  // By name, so that rows do not change places every second.
  const sorted = pods.toSorted((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
  const notes = [
    pods.length > 0 && pods.length < readyReplicas && `${pods.length} of ${figure(readyReplicas)} shown`,
    pods.length > 0 && target && `${isLearned ? 'learned ' : ''}target ${roughly(target)} each`,
  ];

  return (
    <Card title="Load of each pod" aside={notes.filter(Boolean).join(' · ')}>
      {pods.length === 0 ? (
        <Empty>No pod is reporting.</Empty>
      ) : (
        <Table headings={['Pod', 'Load', '#In flight', '#Req/s', '#Queued']}>
          {sorted.map((pod) => (
            <tr key={pod.name}>
              <th scope="row" class="name">
                {pod.name}
              </th>
              <td class="bar">
                {pod.state === 'reporting' ? (
                  <Meter value={pod[field]} most={most} mark={target} />
                ) : (
                  <Badge label={pod.state} tone={pod.state === 'silent' ? 'held' : 'quiet'} />
                )}
              </td>
              {[pod.concurrency, pod.rps, pod.queuedRequests].map((value, column) => (
                <td key={column} class="number">
                  {pod.state === 'silent' ? '?' : roughly(value)}
                </td>
              ))}
            </tr>
          ))}
        </Table>
      )}
    </Card>
  );
}

/** @param whyNone Said where no key is set, if that does not mean that all have their defaults. */
export function Policy({ title, settings, whyNone }: { title: string; settings: Setting[]; whyNone?: string }) {
  return (
    <Card title={title} aside={settings.length > 0 && 'other keys have their defaults'}>
      {settings.length === 0 ? (
        <Empty>{whyNone ?? 'Every key has its built-in default.'}</Empty>
      ) : (
        <ul class="settings">
          {settings.map(({ key, value, origin }) => (
            <li key={key}>
              {key} <code>{value}</code> <span class="aside">{origin}</span>
            </li>
          ))}
        </ul>
      )}
    </Card>
  );
}
