import { Decoder, Encoder } from '@msgpack/msgpack';
import { InputError } from '@tidegate/base';
import type { Sections } from './saved.ts';
import { readVersion1 } from './version-1.ts';

const VERSION = 2;
const VERSION_BYTES = 4;

const encoder = new Encoder({ ignoreUndefined: true });

export class SnapshotError extends InputError {
  override name = 'SnapshotError';
}

/** The version as a little-endian uint32, and then the sections as MessagePack, which keeps every number exactly. */
export function encodeSnapshot(sections: Sections): Uint8Array {
  const body = encoder.encodeSharedRef(sections);
  const bytes = new Uint8Array(VERSION_BYTES + body.length);
  new DataView(bytes.buffer).setUint32(0, VERSION, true);
  bytes.set(body, VERSION_BYTES);
  return bytes;
}

/**
 * Gives what `open` makes of the snapshot's sections.
 * @throws SnapshotError
 */
export function openSnapshot<Opened>(bytes: Uint8Array, open: (sections: Sections) => Opened): Opened {
  if (bytes.length <= VERSION_BYTES) throw new SnapshotError('the snapshot is cut short');
  const version = new DataView(bytes.buffer, bytes.byteOffset).getUint32(0, true);
  if (version < 1 || version > VERSION) {
    throw new SnapshotError(`the snapshot has format version ${version}, and this release reads 1 to ${VERSION}`);
  }
  const body = bytes.subarray(VERSION_BYTES);
  try {
    return open(version === 1 ? readVersion1(body) : (new Decoder().decode(body) as Sections));
  } catch (cause) {
    throw new SnapshotError('the snapshot is damaged or cut short', { cause });
  }
}
