import { GatewayError } from '@tidegate/client';
import { DecodeError, type RevisionName, revisionId } from '@tidegate/protocol';

/** A page is damaged, or from a later release. That is no mistake of the caller's. */
export class UnreadableHistory extends GatewayError {
  constructor(revision: RevisionName, cause: DecodeError) {
    super('unavailable', `cannot read the stored history of ${revisionId(revision)}: ${cause.message}`);
  }
}

/** A page does not know whose it is, so its errors get the revision's name here. */
export const naming = <Result>(revision: RevisionName, work: Promise<Result>): Promise<Result> =>
  work.catch((error) => Promise.reject(error instanceof DecodeError ? new UnreadableHistory(revision, error) : error));
