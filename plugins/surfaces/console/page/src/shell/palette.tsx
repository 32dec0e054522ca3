import { Activity, BookOpen, ListChecks } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { path } from "../data/api";
import { useData } from "../data/hooks";
import type { RunSummary, Shelved } from "../data/types";
import { Keys } from "../ui/basics";
import { Dialog } from "../ui/forms";
import { type Command, commands, perform } from "./commands";

function useDocuments(): Command[] {
  const stories = useData<{ stories: Shelved[] }>("stories").data?.stories ?? [];
  const plans = useData<{ plans: Shelved[] }>("plans").data?.plans ?? [];
  const runs = useData<{ runs: RunSummary[] }>("runs?limit=50").data?.runs ?? [];
  const named = (item: Shelved) => ({ title: item.title || item.name, about: item.name });
  return [
    ...stories.map((item) => ({
      ...named(item),
      group: "Story",
      icon: BookOpen,
      href: path`/stories/${item.name}`,
    })),
    ...plans.map((item) => ({
      ...named(item),
      group: "Plan",
      icon: ListChecks,
      href: path`/plans/${item.name}`,
    })),
    ...runs.map((run) => ({
      title: run.task || run.target,
      about: run.id,
      group: "Run",
      icon: Activity,
      href: path`/runs/${run.id}`,
    })),
  ];
}

export function Palette({ onClose }: { onClose(): void }) {
  const { route } = useLocation();
  const [{ text, at }, setState] = useState({ text: "", at: 0 });
  const documents = useDocuments();
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const found = (words.length > 0 ? [...commands, ...documents] : commands)
    .filter((each) =>
      words.every((word) => `${each.title} ${each.about ?? ""}`.toLowerCase().includes(word)),
    )
    .slice(0, 50);
  useEffect(
    () => document.getElementById(`command-${at}`)?.scrollIntoView({ block: "nearest" }),
    [at],
  );

  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && found.length > 0) {
      event.preventDefault();
      setState({ text, at: (at + step + found.length) % found.length });
    } else if (event.key === "Enter" && found[at]) {
      event.preventDefault();
      perform(found[at], route);
    }
  };
  return (
    <Dialog title="Command palette" class="palette" onClose={onClose}>
      <input
        type="text"
        role="combobox"
        aria-label="Command, story, plan or run"
        placeholder="Find a command, story, plan or run"
        aria-expanded={found.length > 0}
        aria-controls="commands"
        aria-activedescendant={found[at] && `command-${at}`}
        value={text}
        onInput={(event) => setState({ text: event.currentTarget.value, at: 0 })}
        onKeyDown={onKeyDown}
      />
      <div id="commands" role="listbox" aria-label="Matches" hidden={found.length === 0}>
        {found.map((command, position) => (
          <button
            key={command.href ?? command.title}
            id={`command-${position}`}
            type="button"
            role="option"
            tabIndex={-1}
            aria-selected={position === at}
            onPointerMove={() => setState({ text, at: position })}
            onClick={() => perform(command, route)}
          >
            <command.icon aria-hidden />
            <span class="clip">{command.title}</span>
            <span class="muted small clip grow">{command.about}</span>
            {command.keys ? (
              <Keys keys={command.keys} />
            ) : (
              <span class="muted small">{command.group}</span>
            )}
          </button>
        ))}
      </div>
      {found.length === 0 && <p class="more muted">Nothing matches.</p>}
    </Dialog>
  );
}

export function Shortcuts({ onClose }: { onClose(): void }) {
  const all = [{ title: "Command palette", keys: "Ctrl K" }, ...commands];
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <ul class="shortcuts">
        {all.map(
          ({ title, keys }) =>
            keys && (
              <li key={title}>
                {title}
                <Keys keys={keys} />
              </li>
            ),
        )}
      </ul>
      <p class="muted small">
        Only the palette's works while you type. On a Mac, use Cmd for Ctrl.
      </p>
    </Dialog>
  );
}
