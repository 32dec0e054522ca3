import { scaleLinear } from "d3-scale";
import { area, curveMonotoneX, line } from "d3-shape";
import type { Parent, Tone } from "./basics";

export function Ring({
  ratio,
  label,
  tone = "info",
  small,
  children,
}: Parent & { ratio: number; label: string; tone?: Tone; small?: boolean }) {
  return (
    <div class={`ring ${tone} ${small ? "small" : ""}`}>
      <svg viewBox="0 0 40 40" role="img" aria-label={label}>
        <circle cx="20" cy="20" r="17" />
        {ratio > 0 && (
          <circle cx="20" cy="20" r="17" pathLength="1" stroke-dasharray={`${ratio} 1`} />
        )}
      </svg>
      <strong>{children}</strong>
    </div>
  );
}

export function Sparkline({ values, label }: { values: number[]; label: string }) {
  const points = values.length === 1 ? [...values, ...values] : values;
  const x = scaleLinear([0, points.length - 1], [0, 100]);
  const y = scaleLinear([0, Math.max(...points, 1)], [39, 2]);
  const placed = points.map((value, at): [number, number] => [x(at), y(value)]);
  return (
    <svg
      class="sparkline"
      viewBox="0 0 100 40"
      preserveAspectRatio="none"
      role="img"
      aria-label={label}
    >
      <path
        d={
          area()
            .curve(curveMonotoneX)
            .y0(40)
            .y1((point) => point[1])(placed) ?? ""
        }
      />
      <path d={line().curve(curveMonotoneX)(placed) ?? ""} />
    </svg>
  );
}

export interface Bar {
  key: string;
  /** Under it, if there is room. */
  label?: string;
  parts: { class: string; value: number; title: string }[];
}

export function Bars({
  bars,
  label,
  format,
  tall,
}: {
  bars: Bar[];
  label: string;
  format(value: number): string;
  tall?: boolean;
}) {
  const totals = bars.map((bar) => bar.parts.reduce((sum, part) => sum + part.value, 0));
  const ticks = tall ? 4 : 2;
  const y = scaleLinear([0, Math.max(...totals) || 1], [0, 100]).nice(ticks);
  const labelled = Math.ceil(bars.length / 6);
  return (
    <div class={`bars ${tall ? "tall" : ""}`} role="img" aria-label={label}>
      {y.ticks(ticks).map((tick) => (
        <div key={tick} class="tick" style={{ bottom: `${y(tick)}%` }}>
          <span>{format(tick)}</span>
        </div>
      ))}
      {bars.map((bar, at) => (
        <div key={bar.key} class="bar">
          {bar.parts.map((part) => (
            <i
              key={part.title}
              class={part.class}
              title={part.title}
              style={{ height: `${y(part.value)}%` }}
            />
          ))}
          {bar.label && at % labelled === 0 && <span>{bar.label}</span>}
        </div>
      ))}
    </div>
  );
}
