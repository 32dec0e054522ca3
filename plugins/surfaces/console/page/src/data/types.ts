// The data that several pages share, as `--json` prints it.

export interface Tokens {
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
}

export interface Receipt {
  result: "unchecked" | "passed" | "failed";
  commit: string | null;
  check: string | null;
  exitStatus: number | null;
  failedBefore: boolean;
  changedFiles: number;
  changedTests: string[];
}

export interface Task {
  task: string;
  title: string;
  backend: string;
  model: string;
  status: string;
  attempts: number;
  reworks: number;
  costUsd: number;
  durationMs: number;
  dependsOn: string[];
  artifactPath: string | null;
  workspace: string | null;
  error: string | null;
  errorCode: string | null;
  hint: string | null;
  denied: { tool: string; detail: string; hint: string }[];
  receipt: Receipt | null;
  teammate: boolean;
  owner: string | null;
  question: string | null;
  cleared: boolean;
}

export interface RunSummary {
  id: string;
  status: string;
  target: string;
  task: string;
  startedAt: string;
  durationMs: number;
  costUsd: number;
  costEstimated: boolean;
  budgetUsd: number | null;
  tokens: Tokens;
  team: boolean;
}

export interface Run extends RunSummary {
  results: Task[];
  edits: { place: string; branch: string; text: string } | null;
  archived?: boolean;
}

export interface RunEvent {
  sequence: number;
  at: number;
  task: string;
  type: string;
  text: string;
  data: {
    tool?: string;
    detail?: string;
    milliseconds?: number;
    resetsAt?: number;
    errorCode?: string;
  } | null;
}

/** The target of the runs that `new-plan` starts. */
export const planningTarget = "new-plan";

export interface PlanningStats {
  inputTokens?: number;
  outputTokens?: number;
  cacheReadTokens?: number;
  cacheHitRatio?: number;
}

/** squad-kit's records, and those of runs that are going on, lack some of this. */
export interface PlanningRecord {
  runId: string;
  status: string;
  feature?: string;
  storyId?: string;
  startedAt?: string;
  durationMs?: number;
  provider?: string;
  model?: string;
  backend?: string;
  plannerRuntime?: { kind?: string };
  authMode?: string;
  partial?: boolean;
  planFile?: string | null;
  costUsd?: number;
  stats?: PlanningStats;
  validation?: {
    enabled?: boolean;
    issuesCount?: number;
    issues?: { kind: string; line: number; detail: string }[];
  };
}

export interface PlanningHistory {
  runs: PlanningRecord[];
  lastRun: { stats?: PlanningStats; model?: string; completedAt?: string } | null;
}

/** A story or a plan, in a list. Its name is FEATURE/ID or FEATURE/FILE. */
export interface Shelved {
  name: string;
  title?: string;
  status: string;
  ticket?: string;
  story?: string;
}

export interface TextFile {
  path: string;
  text: string;
  revision: string;
}

export interface Auth {
  mode: "none" | "subscription" | "api-key";
  configured: string | null;
  available: boolean;
  hasLogin: boolean;
  reason: string;
  credentialHint: string;
}

export interface Setting {
  key: string;
  value: unknown;
  source: string;
  from: string;
  note: string;
}

export interface Config {
  schema: {
    key: string;
    type: string;
    fallback: unknown;
    choices: string[];
    userOnly: boolean;
    help: string;
  }[];
  settings: Setting[];
}

export function settingOf(config: Config | undefined, key: string): string {
  return String(config?.settings.find((setting) => setting.key === key)?.value ?? "");
}

export interface Meta {
  version: string;
  root: string;
  name: string;
}
