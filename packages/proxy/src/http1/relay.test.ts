import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Sender } from 'ws';
import { FrameBounds } from './relay.ts';

const frame = fc
  .record({ bytes: fc.constantFrom(0, 1, 125, 126, 65_535, 65_536), mask: fc.boolean() })
  .map(({ bytes, mask }) => Buffer.concat(Sender.frame(Buffer.alloc(bytes, 0x88), { fin: true, opcode: 2, mask })));

test("the ends of a WebSocket's frames are found however its bytes are cut", () => {
  const property = fc.property(
    fc.array(frame, { maxLength: 5 }),
    fc.constantFrom(1, 3, 1000, 200_000),
    (frames, size) => {
      const [bytes, bounds, lengths] = [Buffer.concat(frames), new FrameBounds(), []];
      let frameStart = 0;
      for (let start = 0; start < bytes.length; start += size) {
        const chunk = bytes.subarray(start, start + size);
        for (let at = 0; at < chunk.length; ) {
          at = bounds.advance(chunk, at);
          if (!bounds.isBetweenFrames) continue;
          lengths.push(start + at - frameStart);
          frameStart = start + at;
        }
      }
      expect([lengths, bounds.hasSeenClose]).toEqual([frames.map(({ length }) => length), false]);
    },
  );
  fc.assert(property, { seed: 15, numRuns: 40 });
});
