import { InputError, messageOf } from '@tidegate/base';

/** Bytes that are not the message that they should be. */
export class DecodeError extends InputError {
  override name = 'DecodeError';
}

export function decodeAs<T>(what: string, type: { decode(bytes: Uint8Array): T }, bytes: Uint8Array): T {
  try {
    return type.decode(bytes);
  } catch (cause) {
    throw new DecodeError(`not a valid ${what} message: ${messageOf(cause)}`, { cause });
  }
}

export function checkFormatVersion(what: string, found: number, known: number): void {
  if (found === 0) throw new DecodeError(`not a valid ${what} message: it has no format version`);
  if (found > known) throw new DecodeError(`this ${what} has format version ${found}; upgrade Tidegate to read it`);
}

/** The name of an enum's value, where `names` is in the order of the numbers. */
export function enumName<T>(what: string, names: readonly T[], value: number): T {
  const name = names[value];
  if (name === undefined) throw new DecodeError(`unknown ${what} ${value}`);
  return name;
}

/** protobufjs gives a 64-bit field as a `Long` where that package is loaded, and as a number elsewhere. */
export function toNumber(value: number | { toNumber(): number }): number {
  return typeof value === 'number' ? value : value.toNumber();
}
