// The tab's one stream of events. A hidden tab lets go of it, unless a run may have a question for
// its user.
import { computed, effect, signal, untracked } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { changes, noteChange, path, request, token, withQuery } from "./api";
import { LiveRun } from "./live-run";
import type { Run } from "./types";

export const connected = signal(true);

const followed = signal<LiveRun | null>(null);
const visible = signal(!document.hidden);
const tries = signal(0);
const wanted = computed(() => visible.value || followed.value?.report.value.status === "running");

document.addEventListener("visibilitychange", () => {
  visible.value = !document.hidden;
  changes.value += document.hidden ? 0 : 1;
});

/**
 * A browser has only six connections to a server for all its tabs, so four of them may hold a stream.
 * Gives whether this one may, until `over`.
 */
async function takePlace(over: Promise<void>): Promise<boolean> {
  for (const place of [1, 2, 3, 4]) {
    const granted = await new Promise((answer) =>
      navigator.locks.request(`stream ${place}`, { ifAvailable: true }, (lock) => {
        answer(lock);
        return lock && over;
      }),
    );
    if (granted) {
      return true;
    }
  }
  return false;
}

effect(() => {
  const run = followed.value;
  const attempt = tries.value;
  if (!token.value || !wanted.value) {
    return;
  }
  const route = run ? path`/api/runs/${run.id}/stream` : "/api/stream";
  const after = untracked(() => run?.events.at(-1)?.sequence);
  const source = new EventSource(withQuery(route, { t: token.value, after }));
  let timer: number | undefined;
  source.addEventListener("changed", noteChange);
  source.addEventListener("report", (event) => run?.update(JSON.parse(event.data)));
  source.addEventListener("events", (event) => run?.add(JSON.parse(event.data)));
  source.onopen = () => {
    changes.value += connected.value ? 0 : 1;
    connected.value = true;
  };
  source.onerror = () => {
    connected.value = false;
    // It was refused, and will not try again by itself. A request finds out if the token is why.
    if (source.readyState === EventSource.CLOSED) {
      request("GET", "meta").catch(() => {});
      timer = setTimeout(() => (tries.value = attempt + 1), 2000);
    }
  };
  const { promise: over, resolve: leave } = Promise.withResolvers<void>();
  // Without a place, it catches up in short turns.
  takePlace(over).then((granted) => {
    if (!granted && source.readyState !== EventSource.CLOSED) {
      timer = setTimeout(() => {
        source.close();
        timer = setTimeout(() => (tries.value = attempt + 1), 1500);
      }, 300);
    }
  });
  return () => {
    clearTimeout(timer);
    source.close();
    leave();
  };
});

/** Keeps a run up to date for as long as the caller is shown. Give the caller the run's id as its key. */
export function useLiveRun(first: Run): LiveRun {
  const [run] = useState(() => new LiveRun(first));
  useEffect(() => {
    followed.value = run.report.peek().archived ? null : run;
    return () => {
      followed.value = followed.peek() === run ? null : followed.peek();
    };
  }, [run]);
  return run;
}
