import { createHash } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { MINUTE_MS, messageOf } from '@tidegate/base';
import { runTool } from './run-tool.ts';
import type { Source } from './source.ts';

export const RELEASE = 'v2.10.22';
const RELEASES_URL = 'https://github.com/nats-io/nats-server/releases/download';
const MOST_BYTES = 64 * 2 ** 20;
const GO_ARCHITECTURES: Record<string, string> = { x64: 'amd64', ia32: '386', arm: 'arm7', ppc64: 'ppc64le' };

/** The name of this machine's archive without `.tar.gz`, and of the folder inside it. */
export const releaseName = (): string =>
  `nats-server-${RELEASE}-${process.platform}-${GO_ARCHITECTURES[process.arch] ?? process.arch}`;

async function download(url: string, signal?: AbortSignal): Promise<Buffer> {
  const timeout = AbortSignal.timeout(3 * MINUTE_MS);
  try {
    const response = await fetch(url, { signal: signal ? AbortSignal.any([signal, timeout]) : timeout });
    if (!response.ok || !response.body) throw new Error(`status ${response.status}`);
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of response.body) {
      size += chunk.length;
      if (size > MOST_BYTES) throw new Error(`it is larger than ${MOST_BYTES / 2 ** 20} MiB`);
      chunks.push(chunk);
    }
    return Buffer.concat(chunks);
  } catch (error) {
    // fetch says only "fetch failed", and keeps the reason in the cause.
    throw new Error(`cannot download ${url}: ${messageOf((error as Error).cause ?? error)}`);
  }
}

/** The NATS project's own build, checked against the checksums that it publishes with the release. */
export function releaseSource(releasesUrl = RELEASES_URL): Source {
  return {
    name: `the NATS project's release ${RELEASE}`,
    async fetch(folder, signal) {
      const archive = `${releaseName()}.tar.gz`;
      const checksums = String(await download(`${releasesUrl}/${RELEASE}/SHA256SUMS`, signal));
      const [expected] =
        checksums
          .split('\n')
          .map((line) => line.trim().split(/\s+/))
          .find(([, name]) => name === archive) ?? [];
      if (!expected) throw new Error(`the release has no ${archive}`);

      const bytes = await download(`${releasesUrl}/${RELEASE}/${archive}`, signal);
      if (createHash('sha256').update(bytes).digest('hex') !== expected) {
        throw new Error(`${archive} does not match its published checksum`);
      }
      await writeFile(join(folder, archive), bytes);
      const member = `${releaseName()}/nats-server`;
      await runTool('tar', ['-xzf', archive, member], { cwd: folder, signal });
      return join(folder, member);
    },
  };
}
