import { count, figure, quote } from '@tidegate/base';

const MOST_SHOWN = 3;

/** The lines that did not become traffic, so that none goes missing in silence. */
export class Omissions {
  unreadLines = 0;
  readonly #shown: string[] = [];
  readonly #leftOut = new Map<string, number>();
  readonly #namesFiles: boolean;

  constructor({ namesFiles }: { namesFiles: boolean }) {
    this.#namesFiles = namesFiles;
  }

  unread(file: string, line: number, text: string): void {
    if (++this.unreadLines > MOST_SHOWN) return;
    this.#shown.push(`  ${this.#namesFiles ? `${file}, ` : ''}line ${line}: ${quote(text.trim())}`);
  }

  /** @param kind What the line was understood to be, in the singular. */
  leaveOut(kind: string): void {
    this.#leftOut.set(kind, (this.#leftOut.get(kind) ?? 0) + 1);
  }

  /** Lines for people. */
  get notes(): string[] {
    const kinds = [...this.#leftOut].map(([kind, lines]) => count(lines, kind));
    const some = this.unreadLines > MOST_SHOWN ? `; the first ${figure(MOST_SHOWN)} are` : '';
    return [
      ...(kinds.length > 0 ? [`Left out: ${kinds.join(', ')}.`] : []),
      ...(this.unreadLines > 0 ? [`${count(this.unreadLines, 'line')} could not be read${some}:`, ...this.#shown] : []),
    ];
  }
}
