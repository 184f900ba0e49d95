// One pod's life, as the kubelet leads it.
import { EventEmitter, once } from 'node:events';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '@tidegate/base';
import { type Api, ApiError, pathOf, type Resource } from '../api.ts';
import type { Network, PodNetwork } from '../network.ts';
import { Container, pause } from './container.ts';
import { type Image, INERT_IMAGE, imageName } from './images.ts';
import { environmentOf, expand, prepareVolumes } from './inputs.ts';
import { prepareContainer } from './runtime.ts';

export const NODE_NAME = 'test-node';
const RETRY_MS = 250;

export interface NodeContext {
  api: Api;
  network: Network;
  images: Record<string, Image>;
  closed: AbortSignal;
  logFileOf(pod: Resource, container: string): string;
  record(pod: Resource, container: string, event: string): void;
}

const isSidecar = (container: Container) => container.spec.restartPolicy === 'Always';

export class Pod {
  readonly containers: Container[];
  readonly #init: Container[];
  readonly #main: Container[];
  readonly #folder: string;
  readonly #isInert: boolean;
  readonly #changes = new EventEmitter();
  readonly #stopping = new AbortController();
  readonly #started: Promise<void>;
  readonly #startTime = new Date().toISOString();
  readonly #conditions = new Map<string, Resource>();
  #network?: PodNetwork;
  #address?: string;
  #isInitialized = false;
  #finalPhase?: string;
  #finished?: Promise<void>;
  #reported = '';
  #reporting = Promise.resolve();
  readonly #node: NodeContext;

  constructor(
    readonly resource: Resource,
    node: NodeContext,
  ) {
    this.#node = node;
    const { metadata, spec } = resource;
    const create = (container: Resource, restartPolicy: string) =>
      new Container(container, {
        restartPolicy: container.restartPolicy ?? restartPolicy,
        gracePeriodMs: spec.terminationGracePeriodSeconds * 1000,
        onChange: () => this.#onChange(),
        record: (event) => node.record(resource, container.name, event),
      });
    const initPolicy = spec.restartPolicy === 'Never' ? 'Never' : 'OnFailure';
    this.#init = (spec.initContainers ?? []).map((container: Resource) => create(container, initPolicy));
    this.#main = spec.containers.map((container: Resource) => create(container, spec.restartPolicy));
    this.containers = [...this.#init, ...this.#main];
    this.#folder = join(node.network.folder, 'pods', metadata.uid);
    this.#isInert = this.#main.some((container) => imageName(container.spec.image) === INERT_IMAGE);
    this.#started = this.#start().catch((error) => {
      if (!this.#stopping.signal.aborted && !node.closed.aborted) throw error;
    });
  }

  /** Stops the containers in order, and then removes the Pod from the API. */
  async delete(gracePeriodSeconds: number): Promise<void> {
    if (gracePeriodSeconds === 0) this.kill();
    await this.#finish(gracePeriodSeconds);
    const { namespace, name, uid } = this.resource.metadata;
    const options = { gracePeriodSeconds: 0, preconditions: { uid } };
    await this.#deliver(() => this.#node.api.delete('Pod', namespace, name, options));
  }

  kill(): void {
    this.#stopping.abort();
    for (const container of this.containers) container.kill();
  }

  async #start(): Promise<void> {
    const { api, network } = this.#node;
    const { namespace, name, uid } = this.resource.metadata;
    if (!this.resource.spec.nodeName) {
      const binding = { metadata: { name, uid }, target: { kind: 'Node', name: NODE_NAME } };
      await this.#deliver(() => api.call('POST', pathOf('Pod', namespace, `${name}/binding`), binding));
    }
    if (this.#isInert) {
      this.#address = network.reserveAddress();
      for (const container of this.containers) container.pretend();
    } else {
      this.#network = await network.addPod();
      this.#address = this.#network.address;
      this.#onChange();
      await this.#startContainers(this.#network);
    }
    this.#isInitialized = true;
    this.#onChange();
  }

  async #startContainers({ address: host, namespacePath }: PodNetwork): Promise<void> {
    const { api, images, network } = this.#node;
    const { hostAddress } = network;
    const spec = { ...this.resource.spec, nodeName: NODE_NAME };
    const pod = { ...this.resource, spec, status: { podIP: host, hostIP: hostAddress } };
    const claims = join(network.folder, 'claims');
    const volumes = await this.#waitFor('', () => prepareVolumes(api, pod, this.#folder, claims));

    for (const runner of this.containers) {
      const container = runner.spec;
      const { launch, command } = await this.#waitFor(container.name, async () => {
        const image = images[imageName(container.image)];
        if (!image) throw new Error(`the test node has no image ${container.image}`);
        const env = await environmentOf(api, pod, container);
        const folder = join(this.#folder, 'containers', container.name);
        const logFile = this.#node.logFileOf(pod, container.name);
        const enclosure = { pod, container, image, env, volumes, namespacePath, hostAddress, folder, logFile };
        const given = (words?: string[]) => words?.map((word) => expand(word, env));
        const args = given(container.args) ?? (container.command ? [] : image.cmd);
        return {
          launch: prepareContainer(enclosure),
          command: [...(given(container.command) ?? image.entrypoint), ...args],
        };
      });
      void runner.run({ host, container, launch }, command);
      if (this.#main.includes(runner)) continue;
      const hasHadItsTurn = () => (isSidecar(runner) ? runner.isStarted : runner.exitCode === 0);
      while (!hasHadItsTurn()) await once(this.#changes, 'change', { signal: this.#stopping.signal });
    }
  }

  /** A missing Secret or image holds the pod back until it is there. */
  async #waitFor<T>(container: string, attempt: () => Promise<T>): Promise<T> {
    for (let lastCause = ''; ; await pause(RETRY_MS, this.#stopping.signal)) {
      this.#stopping.signal.throwIfAborted();
      try {
        return await attempt();
      } catch (error) {
        if (messageOf(error) !== lastCause) this.#node.record(this.resource, container, `waiting: ${messageOf(error)}`);
        lastCause = messageOf(error);
      }
    }
  }

  /** Outlasts an API server's restart, and gives up when the Pod is gone or has been replaced. */
  async #deliver(write: () => Promise<unknown>): Promise<void> {
    for (; !this.#node.closed.aborted; await pause(RETRY_MS, this.#node.closed)) {
      try {
        await write();
        return;
      } catch (error) {
        if (!(error instanceof ApiError) || ![404, 409, 422].includes(error.status)) continue;
        if (error.status === 422) this.#node.record(this.resource, '', error.message);
        return;
      }
    }
  }

  #onChange(): void {
    this.#changes.emit('change');
    const hasFailedInit = this.#init.some((container) => !isSidecar(container) && container.exitCode);
    if (hasFailedInit || this.#main.every((container) => container.exitCode !== undefined)) {
      void this.#finish(this.resource.spec.terminationGracePeriodSeconds);
    }
    void this.#report();
  }

  /** Every preStop hook starts at once. Sidecars are signalled last, in reverse order. */
  #finish(gracePeriodSeconds: number): Promise<void> {
    this.#finished ??= (async () => {
      this.#stopping.abort();
      const gracePeriodMs = gracePeriodSeconds * 1000;
      const others = this.containers.filter((container) => !isSidecar(container));
      let turn: Promise<unknown> = Promise.all(others.map((container) => container.stop(gracePeriodMs)));
      for (const sidecar of this.#init.filter(isSidecar).reverse()) {
        turn = Promise.all([turn, sidecar.stop(gracePeriodMs, turn)]);
      }
      await Promise.all([turn, this.#started]);
      this.#finalPhase = this.#main.every((container) => container.exitCode === 0) ? 'Succeeded' : 'Failed';
      await this.#report();
      await this.#network?.remove();
      rmSync(this.#folder, { recursive: true, force: true });
    })();
    return this.#finished;
  }

  #report(): Promise<void> {
    const { namespace, name, uid } = this.resource.metadata;
    const write = async () => {
      const status = this.#status();
      if (JSON.stringify(status) === this.#reported) return;
      // A strategic patch merges conditions by type, so those of other writers stay.
      const path = pathOf('Pod', namespace, `${name}/status`);
      await this.#node.api.call('PATCH', path, { metadata: { uid }, status }, 'application/strategic-merge-patch+json');
      this.#reported = JSON.stringify(status);
    };
    this.#reporting = this.#reporting.then(() => this.#deliver(write));
    return this.#reporting;
  }

  #status(): Resource {
    const isReady = !this.#finalPhase && [...this.#init.filter(isSidecar), ...this.#main].every((each) => each.isReady);
    const holds = { Initialized: this.#isInitialized, ContainersReady: isReady, Ready: isReady };
    for (const [type, isTrue] of Object.entries(holds)) {
      const status = isTrue ? 'True' : 'False';
      if (this.#conditions.get(type)?.status === status) continue;
      this.#conditions.set(type, { type, status, lastTransitionTime: new Date().toISOString() });
    }
    return {
      phase: this.#finalPhase ?? (this.#isInitialized ? 'Running' : 'Pending'),
      startTime: this.#startTime,
      hostIP: this.#node.network.hostAddress,
      ...(this.#address && { podIP: this.#address, podIPs: [{ ip: this.#address }] }),
      conditions: [...this.#conditions.values()],
      initContainerStatuses: this.#init.map((container) => container.status),
      containerStatuses: this.#main.map((container) => container.status),
    };
  }
}
