import { DAY_MS, HOUR_MS, MINUTE_MS } from '@tidegate/base';
import type { CursorActions } from '../charts/cursor.ts';
import { CopyLink } from '../parts/copy-link.tsx';
import { lastNightPreset, lastPreset, RangePicker } from '../parts/range-picker.tsx';
import type { Period, Range } from '../time/range.ts';

export const LIVE_RANGE = { lastMs: 2 * MINUTE_MS };
const LENGTHS_MS = [LIVE_RANGE.lastMs, 10 * MINUTE_MS, HOUR_MS, 6 * HOUR_MS, DAY_MS, 7 * DAY_MS];

interface ToolbarProps {
  range: Range;
  period: Period;
  nowMs: number;
  retentionMs: number;
  actions: CursorActions;
  onPick(range: Range | undefined): void;
  fixedLink(): string;
}

export function Toolbar({ retentionMs, actions, fixedLink, ...picking }: ToolbarProps) {
  const lengthsMs = [...LENGTHS_MS.filter((lengthMs) => lengthMs < retentionMs), retentionMs];
  const moves = [
    { label: 'Earlier', sign: '‹', move: () => actions.pan(-1) },
    { label: 'Zoom out', sign: '−', move: actions.zoomOut },
    { label: 'Zoom in', sign: '+', move: () => actions.zoomIn(undefined) },
    { label: 'Later', sign: '›', move: () => actions.pan(1) },
  ];
  return (
    <RangePicker presets={[...lengthsMs.map(lastPreset), lastNightPreset(picking.nowMs)]} {...picking}>
      <fieldset class="segments moves" aria-label="Zoom and pan">
        {moves.map(({ label, sign, move }) => (
          <button key={label} type="button" aria-label={label} title={label} onClick={move}>
            {sign}
          </button>
        ))}
      </fieldset>
      <CopyLink link={fixedLink} />
    </RangePicker>
  );
}
