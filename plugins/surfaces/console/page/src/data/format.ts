// Quantities as people read them.
import type { Tokens } from "./types";

export const missing = "—";

const dollars = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });
const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto", style: "short" });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

export function usd(amount: number | null | undefined): string {
  if (amount == null) {
    return missing;
  }
  return amount > 0 && amount < 0.01 ? `$${amount.toFixed(4)}` : dollars.format(amount);
}

export function quantity(count: number | undefined): string {
  return count === undefined ? missing : compact.format(count);
}

export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count.toLocaleString("en-US")} ${count === 1 ? noun : plural}`;
}

export function percent(ratio: number | null | undefined): string {
  return ratio == null ? missing : `${Math.round(ratio * 100)}%`;
}

export function duration(ms: number | undefined): string {
  if (ms === undefined) {
    return missing;
  }
  const seconds = Math.floor(ms / 1000);
  const two = (count: number) => String(Math.floor(count)).padStart(2, "0");
  if (seconds < 60) {
    return ms < 1000 ? `${Math.round(ms)}ms` : `${(ms / 1000).toFixed(seconds < 10 ? 1 : 0)}s`;
  }
  return seconds < 3600
    ? `${Math.floor(seconds / 60)}m ${two(seconds % 60)}s`
    : `${Math.floor(seconds / 3600)}h ${two((seconds % 3600) / 60)}m`;
}

export function ago(time: string | null | undefined): string {
  const minutes = Math.round((Date.parse(time ?? "") - Date.now()) / 60_000);
  if (Number.isNaN(minutes)) {
    return missing;
  }
  if (Math.abs(minutes) < 60) {
    return minutes === 0 ? "just now" : relative.format(minutes, "minute");
  }
  return Math.abs(minutes) < 24 * 60
    ? relative.format(Math.round(minutes / 60), "hour")
    : relative.format(Math.round(minutes / (24 * 60)), "day");
}

export function timeOfDay(at: number): string {
  return at > 0 ? clock.format(at) : "";
}

/** Of the prompts' tokens, the share that came from the cache, as planning records count it. */
export function cacheRatio({ input, cacheRead }: Tokens): number | null {
  return input + cacheRead > 0 ? cacheRead / (input + cacheRead) : null;
}

export function sentence(text: string): string {
  return /^[a-z]+\b(?![./_])/.test(text) ? text.charAt(0).toUpperCase() + text.slice(1) : text;
}

export function joined(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join(" · ");
}

/** The feature of FEATURE/NAME, and the rest. */
export function splitName(name: string): [string, string] {
  const slash = name.indexOf("/");
  return [name.slice(0, Math.max(slash, 0)), name.slice(slash + 1)];
}
