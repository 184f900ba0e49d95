import { quote } from '@tidegate/base';

/** The parts of a queue's path, decoded. */
export function namesIn(path: string): string[] {
  try {
    return path.split('/').map(decodeURIComponent);
  } catch {
    throw new Error(`a % in a name must be written as %25, which it is not in ${quote(path)}`);
  }
}
