import type { ComponentChildren } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { State, Tone } from '../state.ts';

export const Badge = ({ label, tone }: State) => <span class={`badge ${tone}`}>{label}</span>;

/** Takes the focus when its page opens, so that the keyboard and screen readers start at the new content. */
export function PageTitle({ title, children }: { title: string; children?: ComponentChildren }) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${title} · Tidegate`;
    heading.current?.focus({ preventScroll: true });
  }, [title]);
  return (
    <h1 ref={heading} tabIndex={-1}>
      {children ?? title}
    </h1>
  );
}

export function Card(props: { title: string; aside?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="card" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.aside && <span class="aside">{props.aside}</span>}
      </header>
      {props.children}
    </section>
  );
}

export interface Figure {
  label: string;
  value: string;
  unit?: string;
  note: string;
}

export const Figures = ({ figures }: { figures: Figure[] }) => (
  <dl class="figures">
    {figures.map(({ label, value, unit, note }) => (
      <div key={label}>
        <dt>{label}</dt>
        <dd class="value">
          {value} {unit && <span class="unit">{unit}</span>}
        </dd>
        <dd class="note">{note}</dd>
      </div>
    ))}
  </dl>
);

/** A bar beside a figure that says the same, so it is hidden from screen readers. `mark` draws a tick. */
export function Meter({
  value,
  most,
  mark,
  tone = 'busy',
}: {
  value: number;
  most: number;
  mark?: number;
  tone?: Tone;
}) {
  const percent = (amount: number) => `${most > 0 ? Math.min(100, (100 * amount) / most) : 0}%`;
  return (
    <span class={`meter ${tone}`} aria-hidden="true">
      <span style={{ width: percent(value) }} />
      {mark !== undefined && <i style={{ left: percent(mark) }} />}
    </span>
  );
}

export const Empty = ({ children }: { children: ComponentChildren }) => <p class="empty">{children}</p>;

export const Notice = ({ tone, children }: { tone: Tone; children: ComponentChildren }) => (
  <p class={`notice ${tone}`}>{children}</p>
);

/** A table that scrolls sideways where the screen is narrow. Headings that start with `#` are of figures. */
export function Table({
  headings,
  look,
  children,
}: {
  headings: string[];
  look?: string;
  children: ComponentChildren;
}) {
  return (
    <div class="scroll">
      <table class={look}>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col" class={heading.startsWith('#') ? 'number' : undefined}>
                {heading.replace(/^#/, '')}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
