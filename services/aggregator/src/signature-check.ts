import { hasSignature, isSignedWith, reportKeyOf } from '@tidegate/bus/signature';

/** Several reports long, so that a late one does not make the count of senders flicker. */
const REMEMBERED_MS = 5000;
/** As many as a scaler listens to. Past that, the names are made up. */
const MOST_SENDERS = 4000;

export interface SignatureSettings {
  secret: string;
  /** The secret that is being replaced. Running sidecars keep the keys that they started with. */
  formerSecret?: string;
  isRequired: boolean;
}

/** Tells who may have sent one revision's reports, and counts the senders that have yet to get the present key. */
export class SignatureCheck {
  readonly isRequired: boolean;
  readonly #key: string;
  readonly #formerKey: string | undefined;
  /** When each was last heard, the longest silent first. */
  readonly #outdated = new Map<string, number>();

  constructor({ secret, formerSecret, isRequired }: SignatureSettings, namespace: string) {
    this.isRequired = isRequired;
    this.#key = reportKeyOf(secret, namespace);
    this.#formerKey = formerSecret && reportKeyOf(formerSecret, namespace);
  }

  judge(report: Uint8Array): 'signed' | 'former-key' | 'unsigned' | 'forged' {
    if (!hasSignature(report)) return 'unsigned';
    if (isSignedWith(report, this.#key)) return 'signed';
    return this.#formerKey && isSignedWith(report, this.#formerKey) ? 'former-key' : 'forged';
  }

  noteOutdated(sender: string, atMs: number): void {
    this.#outdated.delete(sender);
    if (this.countOutdated(atMs) < MOST_SENDERS) this.#outdated.set(sender, atMs);
  }

  countOutdated(nowMs: number): number {
    for (const [sender, heardAtMs] of this.#outdated) {
      if (nowMs - heardAtMs <= REMEMBERED_MS) break;
      this.#outdated.delete(sender);
    }
    return this.#outdated.size;
  }
}
