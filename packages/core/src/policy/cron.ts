// Apart from schedule.ts, whose types are published and so may name no library.
import { Cron } from 'croner';

/** In local time counted as UTC. `sloppyRanges` lets `5/15` mean what it does in other crons. */
export const cronOf = (pattern: string): Cron =>
  new Cron(pattern, { utcOffset: 0, mode: '5-part', sloppyRanges: true });
