import { formatDuration, MINUTE_MS } from '@tidegate/base';
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { formatPeriod, formatZone, localInputOf } from '../time/format.ts';
import { lastNight, type Period, type Range } from '../time/range.ts';

export interface Preset {
  label: string;
  range: Range | undefined;
}

export const lastPreset = (lastMs: number): Preset => ({ label: formatDuration(lastMs), range: { lastMs } });
export const lastNightPreset = (nowMs: number): Preset => ({ label: 'Last night', range: lastNight(nowMs) });

function CustomRange({ period, nowMs, onPick }: { period: Period; nowMs: number; onPick(range: Period): void }) {
  // Taken once, since the period of a live view moves on while the person types.
  const [initial] = useState({ fromMs: period.fromMs, toMs: period.toMs + MINUTE_MS - 1 });
  const [problem, setProblem] = useState<string>();

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    const form = new FormData(event.target as HTMLFormElement);
    const [fromMs, toMs] = [Date.parse(String(form.get('from'))), Date.parse(String(form.get('to')))];
    if (!(fromMs < toMs)) setProblem('The start must be before the end.');
    else if (fromMs >= nowMs) setProblem('The start must be in the past.');
    else onPick({ fromMs, toMs });
  }

  const limits = { type: 'datetime-local', required: true, min: '1970-01-02T00:00', max: '9999-01-01T00:00' } as const;
  return (
    <form class="custom-range" aria-label="Custom range" onSubmit={submit}>
      <label>
        From <input name="from" defaultValue={localInputOf(initial.fromMs)} {...limits} />
      </label>
      <label>
        To <input name="to" defaultValue={localInputOf(initial.toMs)} {...limits} />
      </label>
      <button type="submit" class="primary">
        Show
      </button>
      {problem && (
        <span class="mistake" role="alert">
          {problem}
        </span>
      )}
    </form>
  );
}

interface RangePickerProps {
  presets: Preset[];
  range: Range | undefined;
  /** What the range came to. Undefined until that is known. */
  period: Period | undefined;
  nowMs: number;
  onPick(range: Range | undefined): void;
  /** Further controls. */
  children: ComponentChildren;
}

export function RangePicker({ presets, range, period, nowMs, onPick, children }: RangePickerProps) {
  const [isCustom, setCustom] = useState(false);
  const pick = (picked: Range | undefined) => {
    setCustom(false);
    onPick(picked);
  };
  return (
    <div class="range">
      <fieldset class="segments" aria-label="Time shown">
        {presets.map((preset) => (
          <button
            key={preset.label}
            type="button"
            aria-pressed={JSON.stringify(preset.range) === JSON.stringify(range)}
            onClick={() => pick(preset.range)}
          >
            {preset.label}
          </button>
        ))}
        <button type="button" aria-expanded={isCustom} onClick={() => setCustom(!isCustom)}>
          Custom
        </button>
      </fieldset>
      <p class="period">
        {period && (
          <>
            <b>{formatPeriod(period)}</b> <span class="aside">{formatZone(period)}</span>
          </>
        )}
      </p>
      {children}
      {isCustom && <CustomRange period={period ?? lastNight(nowMs)} nowMs={nowMs} onPick={pick} />}
    </div>
  );
}
