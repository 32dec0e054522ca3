// The small parts that every page is made of.
import {
  CircleAlert,
  CircleCheck,
  Info,
  LoaderCircle,
  type LucideIcon,
  TriangleAlert,
} from "lucide-preact";
import type { ComponentChildren } from "preact";

export type Tone = "plain" | "info" | "good" | "warning" | "danger";

export interface Parent {
  children?: ComponentChildren;
}

const tones: Record<string, Tone> = {
  running: "info",
  working: "info",
  planned: "info",
  ready: "info",
  completed: "good",
  done: "good",
  passed: "good",
  delivered: "good",
  ok: "good",
  waiting: "warning",
  paused: "warning",
  asking: "warning",
  partial: "warning",
  interrupted: "warning",
  failed: "danger",
  rejected: "danger",
  undeliverable: "danger",
  limited: "danger",
};

export function toneOf(status: string): Tone {
  return tones[status] ?? "plain";
}

export function ToneIcon({ tone }: { tone: Tone }) {
  const Icon = {
    plain: Info,
    info: Info,
    good: CircleCheck,
    warning: TriangleAlert,
    danger: CircleAlert,
  }[tone];
  return <Icon class="tone-icon" aria-hidden />;
}

interface ButtonProps extends Parent {
  kind?: "primary" | "quiet" | "danger";
  icon?: LucideIcon;
  /** For one that has only an icon. */
  label?: string;
  href?: string;
  submits?: boolean;
  busy?: boolean;
  disabled?: boolean;
  onClick?: () => void;
}

export function Button({
  kind,
  icon,
  label,
  href,
  submits,
  busy,
  disabled,
  onClick,
  children,
}: ButtonProps) {
  const Icon = busy ? LoaderCircle : icon;
  const shared = {
    class: `button ${kind ?? ""} ${children ? "" : "square"}`,
    "aria-label": label,
    title: label,
  };
  const content = [Icon && <Icon key="icon" class={busy ? "spin" : ""} aria-hidden />, children];
  return href ? (
    <a {...shared} href={href}>
      {content}
    </a>
  ) : (
    <button
      {...shared}
      type={submits ? "submit" : "button"}
      disabled={disabled}
      aria-busy={busy}
      onClick={onClick}
    >
      {content}
    </button>
  );
}

export function Badge({
  tone = "plain",
  title,
  children,
}: Parent & { tone?: Tone; title?: string }) {
  return (
    <span class={`badge ${tone}`} title={title}>
      {children}
    </span>
  );
}

export function Dot({ status }: { status: string }) {
  return <span class={`dot ${toneOf(status)} ${status === "running" ? "pulse" : ""}`} />;
}

export function Status({ status }: { status: string }) {
  return (
    <Badge tone={toneOf(status)}>
      <Dot status={status} />
      {status}
    </Badge>
  );
}

/** One of the product's messages, whose `backticks` hold commands and names. */
export function Prose({ text, muted }: { text: string; muted?: boolean }) {
  const parts = text.split(/`([^`\n]+)`/);
  return (
    <p class={muted ? "prose muted" : "prose"}>
      {parts.map((part, at) => (at % 2 ? <code key={part}>{part}</code> : part))}
    </p>
  );
}

export function Callout({ tone, title, children }: Parent & { tone: Tone; title: string }) {
  return (
    <div class={`callout ${tone}`} role={tone === "danger" ? "alert" : undefined}>
      <ToneIcon tone={tone} />
      <div class="stack tight grow">
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}

interface CardProps extends Parent {
  title?: ComponentChildren;
  aside?: ComponentChildren;
  /** Its content reaches its edges, as a table does. */
  flush?: boolean;
}

export function Card({ title, aside, flush, children }: CardProps) {
  return (
    <section class="card">
      {title && (
        <header>
          <h2>{title}</h2>
          <div class="row">{aside}</div>
        </header>
      )}
      <div class={flush ? "flush" : "body stack"}>{children}</div>
    </section>
  );
}

export function Stat({
  label,
  value,
  children,
}: Parent & { label: string; value: ComponentChildren }) {
  return (
    <div class="stat">
      <span class="muted">{label}</span>
      <strong>{value}</strong>
      {children && <div class="muted small">{children}</div>}
    </div>
  );
}

export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(of).map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function Meter({
  ratio,
  label,
  tone = "info",
}: {
  ratio: number;
  label: string;
  tone?: Tone;
}) {
  return <progress class={tone} max={1} value={Math.min(ratio, 1)} aria-label={label} />;
}

export function Keys({ keys }: { keys: string }) {
  return (
    <span class="keys">
      {keys.split(" ").map((key, at) => (
        <kbd key={`${at}${key}`}>{key} </kbd>
      ))}
    </span>
  );
}
