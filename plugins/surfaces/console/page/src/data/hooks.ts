import { useEffect, useRef, useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { notify } from "../ui/toasts";
import {
  asProblem,
  changes,
  type Method,
  type Problem,
  type Reply,
  request,
  withQuery,
  write,
} from "./api";

export interface Fetched<T> {
  data?: T;
  warnings?: string[];
  problem?: Problem;
  loading: boolean;
  reload(): void;
}

// A page that is opened again shows this until its own request is answered.
const lastSeen = new Map<string, Reply<unknown>>();
const mostRemembered = 40;

function remember(route: string, reply: Reply<unknown>): void {
  lastSeen.delete(route);
  lastSeen.set(route, reply);
  for (const old of [...lastSeen.keys()].slice(0, -mostRemembered)) {
    lastSeen.delete(old);
  }
}

interface Freshness {
  /** It is fetched again when this changes, in place of whenever anything may have. */
  on?: string | number;
  everyMs?: number;
}

/** With no route it fetches nothing. */
export function useData<T>(route: string | null, { on, everyMs }: Freshness = {}): Fetched<T> {
  const [round, setRound] = useState(0);
  const [state, setState] = useState<{
    key: string;
    route: string;
    reply?: Reply<T>;
    problem?: Problem;
  }>();
  const key = `${route} ${round} ${on ?? changes.value}`;
  const reload = () => setRound((last) => last + 1);
  useEffect(() => {
    if (route === null) {
      return;
    }
    let wanted = true;
    let timer: number | undefined;
    request<T>("GET", route)
      .then(
        (reply) => ({ reply }),
        (error) => ({ reply: undefined, problem: asProblem(error) }),
      )
      .then((outcome) => {
        if (!wanted) {
          return;
        }
        if (outcome.reply) {
          remember(route, outcome.reply);
        }
        // What was shown stays beside a failure, since the user may be editing it.
        setState((last) => ({
          key,
          route,
          ...outcome,
          reply: outcome.reply ?? (last?.route === route ? last.reply : undefined),
        }));
        timer = everyMs ? setTimeout(() => document.hidden || reload(), everyMs) : undefined;
      });
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [key, route, everyMs]);

  const own = state?.route === route ? state : undefined;
  const known = own ? own.reply : lastSeen.get(route ?? "");
  const reply = known as Reply<T> | undefined;
  return {
    data: reply?.data,
    warnings: reply?.warnings,
    problem: own?.problem,
    loading: route !== null && state?.key !== key,
    reload,
  };
}

export interface Action {
  busy: boolean;
  problem?: Problem;
  /** Gives nothing if it was refused. `done` is the toast; without it, the operation's own words are. */
  send<T>(
    method: Method,
    route: string,
    body?: object,
    done?: string,
  ): Promise<Reply<T> | undefined>;
}

/** A refusal is a toast, unless the caller says that it shows `problem` itself. */
export function useAction(shows: "toast" | "inline" = "toast"): Action {
  const [state, setState] = useState<{ busy: boolean; problem?: Problem }>({ busy: false });
  const sending = useRef(false);
  async function send<T>(method: Method, route: string, body?: object, done?: string) {
    if (sending.current) {
      return undefined;
    }
    sending.current = true;
    setState({ busy: true });
    try {
      const reply = await write<T>(method, route, body);
      const words = done ?? reply.view?.find((block) => (block.kind ?? "text") === "text")?.text;
      if (words) {
        notify(reply.failed ? "danger" : "good", words);
      }
      for (const warning of reply.warnings) {
        notify("warning", warning);
      }
      setState({ busy: false });
      return reply;
    } catch (error) {
      const problem = asProblem(error);
      if (shows === "toast") {
        notify("danger", problem.message, problem.hint);
      }
      setState({ busy: false, problem });
      return undefined;
    } finally {
      sending.current = false;
    }
  }
  return { ...state, send };
}

/** The state of a view lives in its address. */
export function useQuery() {
  const { path, route, url } = useLocation();
  const query: Record<string, string | undefined> = Object.fromEntries(
    new URL(url, location.origin).searchParams,
  );
  const href = (changed: Record<string, string | undefined>) =>
    withQuery(path, { ...query, ...changed });
  return {
    query,
    href,
    set: (changed: Record<string, string | undefined>) => route(href(changed), true),
  };
}

/** State that the tab keeps through a reload, for what has been typed and not yet saved. */
export function useKept<T>(key: string) {
  const [value, setValue] = useState<T | null>(() =>
    JSON.parse(sessionStorage.getItem(key) ?? "null"),
  );
  const latest = useRef(value);
  const keep = (next: T | null) => {
    latest.current = next;
    setValue(next);
    try {
      sessionStorage.setItem(key, JSON.stringify(next));
    } catch {
      sessionStorage.removeItem(key);
    }
  };
  return [value, keep, latest] as const;
}

export function useNow(ticking: boolean): number {
  const [, setTick] = useState(0);
  useEffect(() => {
    const timer = ticking ? setInterval(() => setTick((last) => last + 1), 1000) : undefined;
    return () => clearInterval(timer);
  }, [ticking]);
  return Date.now();
}
