import { signal } from "@preact/signals";
import type { Run, RunEvent } from "./types";

/** One attempt at a task. */
export interface Span {
  from: number;
  to?: number;
  status: string;
}

const endings = new Set([
  "completed",
  "failed",
  "cancelled",
  "interrupted",
  "waiting",
  "paused",
  "rejected",
  "idle",
]);

function append<T>(lists: Map<string, T[]>, key: string, item: T): void {
  const list = lists.get(key) ?? [];
  list.push(item);
  lists.set(key, list);
}

/** A run as its stream tells it. Its lists only grow, in place; reading `count` subscribes to that. */
export class LiveRun {
  readonly id: string;
  readonly report;
  readonly count = signal(0);
  readonly events: RunEvent[] = [];
  readonly byTask = new Map<string, RunEvent[]>();
  readonly spans = new Map<string, Span[]>();
  /** When its runner last began, and how long it had run before that. */
  stint = { from: 0, earlierMs: 0 };

  constructor(first: Run) {
    this.id = first.id;
    this.report = signal(first);
  }

  /** `partial` has only the tasks that have changed. */
  update(partial: Run): void {
    const tasks = new Map(
      [...this.report.peek().results, ...partial.results].map((task) => [task.task, task]),
    );
    this.report.value = { ...partial, results: [...tasks.values()] };
  }

  add(events: RunEvent[]): void {
    for (const event of events) {
      this.time(event);
      this.events.push(event);
      append(this.byTask, event.task, event);
    }
    this.count.value = this.events.length;
  }

  private time(event: RunEvent): void {
    const last = this.events.at(-1)?.at ?? event.at;
    if (event.type === "began" || event.type === "resumed") {
      const { from, earlierMs } = this.stint;
      this.stint = { from: event.at, earlierMs: from > 0 ? earlierMs + last - from : 0 };
      for (const task of this.spans.keys()) {
        this.close(task, last, "interrupted");
      }
    } else if (event.type === "started") {
      this.close(event.task, event.at, "interrupted");
      append(this.spans, event.task, { from: event.at, status: "running" });
    } else if (endings.has(event.type)) {
      this.close(event.task, event.at, event.type);
    }
  }

  private close(task: string, at: number, status: string): void {
    const span = this.spans.get(task)?.at(-1);
    if (span && span.to === undefined) {
      span.to = at;
      span.status = status;
    }
  }
}
