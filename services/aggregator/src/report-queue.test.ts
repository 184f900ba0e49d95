import { encodeReport } from '@tidegate/protocol';
import { describe, expect, it } from 'vitest';
import { mayBeSurge, ReportQueue } from './report-queue.ts';

describe('the report queue', () => {
  it('gives back what it took, in order and with the times, up to its bound', () => {
    const queue = new ReportQueue();
    const reportOf = (index) => new Uint8Array(index).fill(index);
    let taken = 0;
    while (queue.add(reportOf(taken), 1.8e12 + taken)) taken++;
    const drained = [];
    for (const _ of [1, 2]) queue.drain((report, atMs) => drained.push([[...report].join(), atMs]));
    expect(taken).toBe(352);
    expect(drained).toEqual(Array.from({ length: taken }, (_, index) => [reportOf(index).join(), 1.8e12 + index]));
  });

  it('gives back the room that a stall made it take, and keeps what it usually needs', () => {
    const queue = new ReportQueue();
    const capacityAfter = (reports) => {
      for (let index = 0; index < reports; index++) queue.add(new Uint8Array(190), 0);
      let drained = 0;
      queue.drain(() => drained++);
      expect(drained).toBe(reports);
      return queue.capacityBytes;
    };
    expect(capacityAfter(320)).toBe(65_536);
    for (let drain = 0; drain < 10; drain++) capacityAfter(50);
    const usual = capacityAfter(50);
    expect(usual).toBeLessThan(12_500);
    for (let drain = 0; drain < 40; drain++) expect(capacityAfter(drain % 5 === 0 ? 50 : 10)).toBe(usual);
  });

  it('tells a surge from an ordinary report', () => {
    const report = (stat) =>
      encodeReport({ namespace: 'shop', name: 'web' }, { podName: 'pod', requestCount: 3, ...stat });
    expect([{}, { surge: true }, { surge: true, queueError: 'text' }].map(report).map(mayBeSurge)).toEqual([
      false,
      true,
      true,
    ]);
  });
});
