import { describe, expect, it } from 'vitest';
import { decodeReport, decodeStat, encodeReport, encodeStat } from './stat.ts';

describe("a report's latencies", () => {
  it('come back as they were', () => {
    const latencyCounts = [0, 1, 0, 300, 2 ** 32 - 1];
    expect(decodeStat(encodeStat({ latencyCounts })).latencyCounts).toEqual(latencyCounts);
    const report = encodeReport({ namespace: 'shop', name: 'web' }, { latencyCounts });
    expect(decodeReport(report).stat.latencyCounts).toEqual(latencyCounts);
  });

  it('are packed in field 118', () => {
    expect([...encodeStat({ latencyCounts: [0, 5, 300] })]).toEqual([0xb2, 0x07, 4, 0, 5, 0xac, 0x02]);
  });

  it('are also read from a sender that does not pack them', () => {
    expect(decodeStat(Uint8Array.of(0xb0, 0x07, 0, 0xb0, 0x07, 5)).latencyCounts).toEqual([0, 5]);
  });

  it('stay off the wire when there are none', () => {
    expect(encodeStat({ latencyCounts: [] })).toHaveLength(0);
    expect(decodeStat(new Uint8Array()).latencyCounts).toEqual([]);
  });
});
