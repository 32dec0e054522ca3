// What the sidebar, the palette and the shortcuts can do.
import { signal } from "@preact/signals";
import {
  Activity,
  BookOpen,
  Brain,
  CircleDollarSign,
  FilePlus,
  Keyboard,
  KeyRound,
  LayoutDashboard,
  ListChecks,
  type LucideIcon,
  Play,
  Radio,
  Rows3,
  Settings,
  Sparkles,
  SquareKanban,
  Stethoscope,
  SunMoon,
  Target,
  Ticket,
} from "lucide-preact";
import { density, theme } from "./preferences";

export interface Command {
  title: string;
  icon: LucideIcon;
  group: string;
  keys?: string;
  about?: string;
  href?: string;
  run?(): void;
}

export const overlay = signal<"palette" | "help" | "story" | null>(null);

function show(name: NonNullable<typeof overlay.value>) {
  return () => {
    overlay.value = name;
  };
}

export const places: Command[] = [
  { group: "Work", title: "Dashboard", href: "/", icon: LayoutDashboard, keys: "g d" },
  { group: "Work", title: "Runs", href: "/runs", icon: Activity, keys: "g u" },
  { group: "Work", title: "Teams", href: "/teams", icon: SquareKanban, keys: "g b" },
  { group: "Work", title: "Squads", href: "/squads", icon: Target, keys: "g q" },
  { group: "Plan", title: "Tracker", href: "/tracker", icon: Ticket, keys: "g t" },
  { group: "Plan", title: "Stories", href: "/stories", icon: BookOpen, keys: "g s" },
  { group: "Plan", title: "Generate", href: "/generate", icon: Sparkles, keys: "g r" },
  { group: "Plan", title: "Plans", href: "/plans", icon: ListChecks, keys: "g p" },
  { group: "Review", title: "Memory", href: "/memory", icon: Brain, keys: "g m" },
  { group: "Review", title: "Sessions", href: "/sessions", icon: Radio, keys: "g e" },
  { group: "Review", title: "Cost", href: "/cost", icon: CircleDollarSign, keys: "g o" },
  { group: "Set up", title: "Config", href: "/config", icon: Settings, keys: "g c" },
  { group: "Set up", title: "Secrets", href: "/secrets", icon: KeyRound, keys: "g k" },
  { group: "Set up", title: "Doctor", href: "/doctor", icon: Stethoscope, keys: "g h" },
];

export const commands: Command[] = [
  { group: "Actions", title: "New run", href: "/start", icon: Play, keys: "n r" },
  { group: "Actions", title: "New story", run: show("story"), icon: FilePlus, keys: "n s" },
  { group: "Actions", title: "Switch theme", run: theme.toggle, icon: SunMoon },
  { group: "Actions", title: "Switch density", run: density.toggle, icon: Rows3 },
  { group: "Actions", title: "Keyboard shortcuts", run: show("help"), icon: Keyboard, keys: "?" },
  ...places.map((place) => ({ ...place, group: "Go to" })),
];

export function perform(command: Command, go: (href: string) => void): void {
  overlay.value = null;
  if (command.href) {
    go(command.href);
  }
  command.run?.();
}

const chordMs = 1200;
let last = { key: "", at: 0 };

/** Returns what ends it. */
export function listenForKeys(go: (href: string) => void): () => void {
  const hear = (event: KeyboardEvent) => {
    if (event.key === "k" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      overlay.value = overlay.value === "palette" ? null : "palette";
      return;
    }
    const typing =
      event.target instanceof Element && event.target.closest("input, textarea, select, dialog");
    if (typing || event.ctrlKey || event.metaKey || event.altKey) {
      return;
    }
    const chord = event.timeStamp - last.at <= chordMs ? `${last.key} ${event.key}` : "";
    const command = commands.find(({ keys }) => keys === chord || keys === event.key);
    last = { key: command ? "" : event.key, at: event.timeStamp };
    if (command) {
      event.preventDefault();
      perform(command, go);
    }
  };
  addEventListener("keydown", hear);
  return () => removeEventListener("keydown", hear);
}
