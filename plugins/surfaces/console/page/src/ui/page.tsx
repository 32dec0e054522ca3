// A page's frame, and its empty, loading and error states.
import { Check, Copy, type LucideIcon, RotateCw } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Problem } from "../data/api";
import { sentence } from "../data/format";
import { type Fetched, useQuery } from "../data/hooks";
import { Button, Callout, type Parent, Prose } from "./basics";
import { notify } from "./toasts";

interface PageProps extends Parent {
  title: string;
  about?: ComponentChildren;
  badge?: ComponentChildren;
  actions?: ComponentChildren;
  within?: { title: string; href: string };
}

export function Page({ title, about, badge, actions, within, children }: PageProps) {
  useEffect(() => {
    document.title = `${title} · squads`;
  }, [title]);
  return (
    <div class="page stack">
      <header class="heading">
        <div class="grow">
          {within && (
            <a class="within" href={within.href}>
              {within.title}
            </a>
          )}
          <div class="row">
            <h1>{title}</h1>
            {badge}
          </div>
          {about && <div class="muted about">{about}</div>}
        </div>
        <div class="row">{actions}</div>
      </header>
      {children}
    </div>
  );
}

export function Empty({
  icon: Icon,
  title,
  about,
  children,
}: Parent & { icon: LucideIcon; title: string; about?: string }) {
  return (
    <div class="empty">
      <Icon aria-hidden />
      <strong>{title}</strong>
      {about && <Prose text={about} muted />}
      {children}
    </div>
  );
}

export function Trouble({ problem, children }: Parent & { problem?: Problem }) {
  return problem ? (
    <Callout tone="danger" title={sentence(problem.message).replaceAll("`", "")}>
      {problem.hint && <Prose text={problem.hint} />}
      {children}
    </Callout>
  ) : null;
}

export function Loaded<T>({
  from,
  children,
}: {
  from: Fetched<T>;
  children: (data: T) => ComponentChildren;
}) {
  if (from.data !== undefined) {
    return (
      <>
        {from.problem?.code !== "offline" && <Trouble problem={from.problem} />}
        {from.warnings?.map((warning) => (
          <Callout key={warning} tone="warning" title={sentence(warning).replaceAll("`", "")} />
        ))}
        {children(from.data)}
      </>
    );
  }
  return from.problem ? (
    <Trouble problem={from.problem}>
      <div class="row">
        <Button icon={RotateCw} busy={from.loading} onClick={from.reload}>
          Try again
        </Button>
      </div>
    </Trouble>
  ) : (
    <div class="skeleton" role="status" aria-label="Loading" aria-busy="true">
      <i />
      <i />
      <i />
    </div>
  );
}

/** Links that set one key of the address's query. The first is the usual one. */
export function useTabs<Key extends string>(
  name: string,
  labels: Partial<Record<Key, string | false>>,
) {
  const { query, href } = useQuery();
  const keys = (Object.keys(labels) as Key[]).filter((key) => labels[key]);
  const tab = keys.find((key) => key === query[name]) ?? (keys[0] as Key);
  const tabs = (
    <nav class="tabs" aria-label={name}>
      {keys.map((key) => (
        <a
          key={key}
          href={href({ [name]: key === keys[0] ? undefined : key })}
          aria-current={key === tab ? "true" : undefined}
        >
          {labels[key]}
        </a>
      ))}
    </nav>
  );
  return [tab, tabs] as const;
}

export async function copy(text: string): Promise<boolean> {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    notify("danger", "The browser refused the clipboard.", "Select the text and copy it yourself.");
    return false;
  }
}

export function CopyButton({ text, children }: Parent & { text: string }) {
  const [copied, setCopied] = useState(false);
  const onClick = async () => {
    setCopied(await copy(text));
    setTimeout(() => setCopied(false), 2000);
  };
  return (
    <Button
      kind={children ? "primary" : "quiet"}
      icon={copied ? Check : Copy}
      label={children ? undefined : `Copy ${text}`}
      onClick={onClick}
    >
      {children}
    </Button>
  );
}

export function Command({ line }: { line: string }) {
  return (
    <div class="command">
      <code>{line}</code>
      <CopyButton text={line} />
    </div>
  );
}
