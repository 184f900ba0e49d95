// What the pointer and the keyboard do on a chart. All the charts of a page share one cursor.
import { useRef, useState } from 'preact/hooks';
import { contains, lengthOf, middleOf, type Period, within } from '../time/range.ts';
import type { Reading } from './reading.ts';

/** A shorter drag is a click by an unsteady hand. */
const LEAST_DRAG_PX = 6;
const LONG_STRIDE = 10;

export interface CursorActions {
  choose(timeMs: number): void;
  clear(): void;
  zoomTo(period: Period): void;
  zoomIn(centreMs: number | undefined): void;
  zoomOut(): void;
  pan(direction: -1 | 1): void;
}

export type Cursor = ReturnType<typeof useCursor>;

/** @param restingMs Where the keyboard starts from, if not from the end. */
export function useCursor(shown: Period, readings: Reading[], restingMs: number | undefined, actions: CursorActions) {
  const [wantedMs, point] = useState<number>();
  const [dragged, setDragged] = useState<Period>();
  const press = useRef<{ x: number; timeMs: number }>();
  const pointedMs = wantedMs !== undefined && contains(shown, wantedMs) ? wantedMs : undefined;

  function timeAt({ currentTarget, clientX }: PointerEvent): number {
    const { left, width } = (currentTarget as HTMLElement).getBoundingClientRect();
    const timeMs = Math.round(shown.fromMs + (lengthOf(shown) * (clientX - left)) / width);
    return Math.min(Math.max(timeMs, shown.fromMs), shown.toMs - 1);
  }

  function dragOf(event: PointerEvent): Period | undefined {
    if (!press.current || Math.abs(event.clientX - press.current.x) < LEAST_DRAG_PX) return undefined;
    const ends = [press.current.timeMs, timeAt(event)];
    return { fromMs: Math.min(...ends), toMs: Math.max(...ends) };
  }

  function release(): void {
    press.current = undefined;
    setDragged(undefined);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const startMs = pointedMs ?? restingMs ?? shown.toMs - 1;
    const found = readings.findIndex((reading) => contains(reading, startMs));
    const [index, stride] = [found < 0 ? readings.length - 1 : found, event.shiftKey ? LONG_STRIDE : 1];
    const moveTo = (wanted: number) => {
      const reading = readings[Math.min(Math.max(wanted, 0), readings.length - 1)];
      if (reading) point(middleOf(within(reading, shown)));
    };
    const keys: Record<string, () => void> = {
      ArrowLeft: () => moveTo(index - stride),
      ArrowRight: () => moveTo(index + stride),
      Home: () => moveTo(0),
      End: () => moveTo(Infinity),
      Enter: () => actions.choose(startMs),
      Escape: actions.clear,
      '+': () => actions.zoomIn(pointedMs),
      '=': () => actions.zoomIn(pointedMs),
      '-': actions.zoomOut,
      PageUp: () => actions.pan(-1),
      PageDown: () => actions.pan(1),
    };
    // With these, the same keys are the browser's own: back, forward and the page's zoom.
    const act = event.altKey || event.ctrlKey || event.metaKey ? undefined : keys[event.key];
    if (!act) return;
    event.preventDefault();
    act();
  }

  const listeners = {
    onKeyDown,
    onBlur: () => point(undefined),
    onPointerLeave: () => point(undefined),
    onPointerCancel: release,
    onPointerDown(event: PointerEvent) {
      if (event.button !== 0) return;
      press.current = { x: event.clientX, timeMs: timeAt(event) };
      (event.currentTarget as HTMLElement).setPointerCapture(event.pointerId);
    },
    onPointerMove(event: PointerEvent) {
      point(timeAt(event));
      setDragged(dragOf(event));
    },
    onPointerUp(event: PointerEvent) {
      const period = dragOf(event);
      if (period) actions.zoomTo(period);
      else if (press.current) actions.choose(press.current.timeMs);
      release();
    },
  };
  return { pointedMs, dragged, listeners };
}
