import { Activity, Play, Sparkles } from "lucide-preact";
import { useState } from "preact/hooks";
import { path } from "../data/api";
import { ago, duration, joined, missing, percent, quantity, sentence, usd } from "../data/format";
import { useData } from "../data/hooks";
import type { PlanningHistory, PlanningRecord, RunSummary } from "../data/types";
import { Badge, Button, Card, Status } from "../ui/basics";
import { Empty, Loaded, Page, useTabs } from "../ui/page";
import { Lead, Table } from "../ui/table";

/** The journal has that of a run which is going on only up to its last event. */
function timeTaken(run: { status: string; durationMs?: number }): string {
  return run.status === "running" ? missing : duration(run.durationMs);
}

export function RunTable({ runs }: { runs: RunSummary[] }) {
  return (
    <Table
      label="Runs"
      rows={runs}
      keyOf={(run) => run.id}
      columns={[
        {
          title: "Run",
          class: "main",
          cell: (run) => (
            <Lead
              href={path`/runs/${run.id}`}
              title={run.task || sentence(run.target)}
              about={joined(run.target, run.id)}
            />
          ),
        },
        { title: "Status", cell: (run) => <Status status={run.status} /> },
        { title: "Time", class: "number minor", cell: timeTaken },
        { title: "Cost", class: "number", cell: (run) => usd(run.costUsd) },
        { title: "Started", class: "number minor muted", cell: (run) => ago(run.startedAt) },
      ]}
    />
  );
}

function AllRuns() {
  const [limit, setLimit] = useState(50);
  const active = useData<RunSummary[]>("runs/active").data?.length;
  const list = useData<{ runs: RunSummary[] }>(`runs?limit=${limit}`, {
    everyMs: active ? 2000 : undefined,
  });
  return (
    <Loaded from={list}>
      {({ runs }) =>
        runs.length === 0 ? (
          <Empty
            icon={Activity}
            title="Nothing has run here yet"
            about="Runs show here wherever they were started."
          />
        ) : (
          <>
            <RunTable runs={runs} />
            {runs.length === limit && (
              <div class="more">
                <Button onClick={() => setLimit(limit * 4)}>Show older runs</Button>
              </div>
            )}
          </>
        )
      }
    </Loaded>
  );
}

const authChips: Record<string, string> = { subscription: "sub", "api-key": "key" };

export function PlanningTable({ runs }: { runs: PlanningRecord[] }) {
  const tokens = ({ stats }: PlanningRecord) =>
    stats ? (stats.inputTokens ?? 0) + (stats.outputTokens ?? 0) : undefined;
  return runs.length === 0 ? (
    <Empty icon={Sparkles} title="Nothing has been planned here yet" />
  ) : (
    <Table
      label="Planning runs"
      rows={runs}
      keyOf={(run) => run.runId}
      columns={[
        {
          title: "Story",
          class: "main",
          cell: (run) => (
            <Lead
              href={path`/runs/${run.runId}`}
              title={`${run.feature}/${run.storyId}`}
              about={joined(run.model, ago(run.startedAt))}
            />
          ),
        },
        {
          title: "Runtime",
          class: "minor",
          cell: (run) => run.backend ?? run.plannerRuntime?.kind ?? missing,
        },
        {
          title: "Auth",
          class: "minor",
          cell: ({ authMode }) =>
            authMode ? <Badge title={authMode}>{authChips[authMode] ?? authMode}</Badge> : missing,
        },
        { title: "Time", class: "number minor", cell: timeTaken },
        { title: "Tokens", class: "number", cell: (run) => quantity(tokens(run)) },
        {
          title: "Cached",
          class: "number minor",
          cell: (run) => percent(run.stats?.cacheHitRatio),
        },
        {
          title: "Findings",
          class: "number minor",
          cell: (run) => quantity(run.validation?.issuesCount),
        },
        {
          title: "Outcome",
          cell: (run) => <Status status={run.partial ? "partial" : run.status} />,
        },
      ]}
    />
  );
}

export function PlanningRuns({ limit = 20 }: { limit?: number }) {
  return (
    <Loaded from={useData<PlanningHistory>(`planning?limit=${limit}`)}>
      {({ runs }) => <PlanningTable runs={runs} />}
    </Loaded>
  );
}

export function RunsPage() {
  const [tab, tabs] = useTabs("kind", { all: "All", planning: "Planning" });
  const start = (
    <Button kind="primary" icon={Play} href="/start">
      New run
    </Button>
  );
  return (
    <Page title="Runs" about="Every run of this project, wherever it was started." actions={start}>
      {tabs}
      <Card flush>{tab === "all" ? <AllRuns /> : <PlanningRuns />}</Card>
    </Page>
  );
}
