/** Plain numbers, read at each scrape: a metric object costs too much to touch for every report. */
export const newTally = () => ({
  reports: 0,
  dropped: {
    'too-large': 0,
    undecodable: 0,
    'wrong-subject': 0,
    invalid: 0,
    duplicate: 0,
    'too-many-senders': 0,
    forged: 0,
    unsigned: 0,
  },
  decisions: 0,
  published: 0,
  checkpoints: 0,
  refusedWrites: 0,
  failedWrites: 0,
  takeovers: { nobody: 0, handover: 0, checkpoint: 0 },
});

export type Tally = ReturnType<typeof newTally>;
export type DropReason = keyof Tally['dropped'];
