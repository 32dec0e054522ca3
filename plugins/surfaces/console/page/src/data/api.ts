// Requests to the console's server, and the token that they need.
import { signal } from "@preact/signals";

export interface Block {
  kind?: "text" | "heading" | "note" | "table" | "document";
  text?: string;
}

export interface Reply<T> {
  data: T;
  failed: boolean;
  warnings: string[];
  view?: Block[];
}

export class Problem extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly hint = "",
  ) {
    super(message);
  }
}

export function asProblem(error: unknown): Problem {
  return error instanceof Problem ? error : new Problem("unexpected", String(error));
}

export const token = signal(sessionStorage.getItem("token") ?? "");

/** Counts the times that what has been fetched may have gone out of date. */
export const changes = signal(0);

let writing = 0;

/** It waits for this tab's own writes, whose pages may be about to leave what they have removed. */
export function noteChange(): void {
  changes.value += writing > 0 ? 0 : 1;
}

export async function write<T>(method: Method, route: string, body?: object): Promise<Reply<T>> {
  writing++;
  try {
    return await request<T>(method, route, body);
  } finally {
    writing--;
    noteChange();
  }
}

export function keepToken(given: string): void {
  sessionStorage.setItem("token", given);
  token.value = given;
}

/** Takes the token, or the single-use pass for it, out of the address. */
export async function signIn(): Promise<void> {
  const url = new URL(location.href);
  const given = url.searchParams.get("t");
  const pass = url.searchParams.get("pass");
  url.searchParams.delete("t");
  url.searchParams.delete("pass");
  history.replaceState(null, "", url);
  if (given) {
    keepToken(given);
  } else if (pass) {
    const headers = { Authorization: `Bearer ${pass}` };
    const response = await fetch("/session", { method: "POST", headers });
    if (response.ok) {
      keepToken((await response.json()).token);
    }
  }
}

type Query = Record<string, string | number | boolean | null | undefined>;

/** Adds those of the values that are not empty. */
export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  const search = new URLSearchParams(given.map(([key, value]) => [key, String(value)]));
  return given.length > 0 ? `${path}?${search}` : path;
}

/** A template for paths, whose values stay names whatever they hold. Their slashes are kept. */
export function path(parts: TemplateStringsArray, ...names: (string | number)[]): string {
  const escaped = names.map((name) => encodeURIComponent(name).replaceAll("%2F", "/"));
  return String.raw({ raw: parts }, ...escaped);
}

export type Method = "GET" | "POST" | "PUT" | "DELETE";

export async function request<T>(method: Method, route: string, body?: object): Promise<Reply<T>> {
  const response = await fetch(`/api/${route}`, {
    method,
    headers: { Authorization: `Bearer ${token.peek()}`, "Content-Type": "application/json" },
    body: body && JSON.stringify(body),
  }).catch(() => {
    throw new Problem("offline", "the console is not answering", "Start it with `squads console`.");
  });
  const answer = await response.json();
  if (response.status === 401) {
    keepToken("");
  }
  if (!response.ok) {
    throw new Problem(answer.error.code, answer.error.message, answer.error.hint);
  }
  return answer;
}
