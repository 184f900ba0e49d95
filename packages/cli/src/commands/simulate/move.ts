import { InputError, listSome, quote } from '@tidegate/base';
import type { Annotations } from '@tidegate/core';
import { parseKeys, withChanges } from '@tidegate/core/policy';
import { type Contender, modelledPart, type Scenario } from '@tidegate/simulator';
import {
  appRequestOf,
  type Conversion,
  convertAutoscalers,
  convertKnativeService,
  mergedAnnotations,
  type Workload,
} from '@tidegate/workload-rules';
import { parseDocuments } from '../../manifests/documents.ts';
import { entriesOf, takeInventory } from '../../manifests/inventory.ts';
import { readSources } from '../../manifests/sources.ts';
import { ownAutoscaler } from './own-autoscaler.ts';

const MILLICORES = 1000;

/** One workload's move from its own autoscaler to Tidegate. */
export interface Move {
  /** Its own autoscaler, and then the converted policy. */
  contenders: Contender[];
  applyTo(scenario: Scenario): Scenario;
  /** What the comparison leaves out, as sentences. */
  notes: string[];
}

interface Candidate {
  workload: Workload;
  conversion: Conversion;
}

async function readCandidates(files: string[], signal: AbortSignal): Promise<Candidate[]> {
  const entries = (await readSources(files, signal)).flatMap(parseDocuments).flatMap(entriesOf);
  const inventory = takeInventory(entries, 'default');
  const scaled = inventory.workloads.map(inventory.situate).flatMap(({ workload, surroundings }) => {
    const conversion = convertAutoscalers(workload, surroundings);
    return conversion ? [{ workload, conversion }] : [];
  });
  return [...scaled, ...inventory.knativeServices.map(convertKnativeService)];
}

const fullNameOf = ({ workload: { metadata } }: Candidate) => `${metadata.namespace ?? 'default'}/${metadata.name}`;

function choose(candidates: Candidate[], wanted: string | undefined): Candidate {
  if (candidates.length === 0) {
    throw new InputError(
      'the manifests have no Knative Service, and no workload together with its HPA, ScaledObject or HTTPScaledObject',
    );
  }
  const isWanted = (candidate: Candidate) =>
    [fullNameOf(candidate), candidate.workload.metadata.name].some((name) => name === wanted);
  const [found, another] = wanted ? candidates.filter(isWanted) : candidates;
  if (found && !another) return found;
  const problem = found
    ? 'several workloads have an autoscaler'
    : `no workload called ${quote(wanted ?? '')} has an autoscaler`;
  throw new InputError(`${problem}; choose with --workload from ${listSome(candidates.map(fullNameOf), 10)}`);
}

/** @param changes The policy flags, which apply to the converted policy alone. */
export async function readMove(
  files: string[],
  wanted: string | undefined,
  changes: Annotations,
  signal: AbortSignal,
): Promise<Move> {
  const { workload, conversion } = choose(await readCandidates(files, signal), wanted);
  const annotations = {
    ...mergedAnnotations(workload),
    ...conversion.annotations.workload,
    ...conversion.annotations.template,
  };
  const request = appRequestOf(workload.spec.template.spec, 'cpu');
  const requestedCores = 'amount' in request && request.amount > 0 ? request.amount / MILLICORES : undefined;
  const policy = parseKeys(annotations);
  const own = ownAutoscaler(conversion.autoscaler, { policy, requestedCores: requestedCores ?? 1 });
  const changed = parseKeys(withChanges(annotations, changes));

  const lacking = { [own.contender.label]: own.leftOut, tidegate: modelledPart(changed).leftOut };
  const notes = Object.entries(lacking).flatMap(([label, signals]) =>
    signals.length > 0
      ? [`The model cannot simulate these signals of ${label}, which ran without them: ${signals.join(', ')}.`]
      : [],
  );
  if (policy.cpuTarget?.isPercentage && !requestedCores)
    notes.push('The pods request no CPU, so one core was assumed.');
  if (conversion.lost.length > 0) {
    notes.push(`The conversion does not carry over: ${conversion.lost.map(({ what }) => what).join(', ')}.`);
  }
  // A Knative Service is converted with its algorithm, which would pass over an objective that a flag asks for.
  const kind = changed.latencyObjectiveMs ? parseKeys(changes).algorithm : changed.algorithm;
  return {
    contenders: [own.contender, { label: 'tidegate', kind, changes: {} }],
    applyTo: (scenario) => ({
      ...scenario,
      annotations,
      isConverted: true,
      replicas: Math.max(scenario.replicas, conversion.autoscaler.minReplicas),
      app: {
        ...scenario.app,
        cores: Math.max(scenario.app.cores, Math.ceil(requestedCores ?? 1)),
        requestedCores: requestedCores ?? 1,
      },
    }),
    notes,
  };
}
