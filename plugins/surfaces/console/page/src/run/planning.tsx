// A planning run: the same view while it goes on and when it is replayed.
import { CircleCheck, FileText, ListChecks } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { type Problem, path } from "../data/api";
import { duration, joined, missing, percent, quantity, sentence, usd } from "../data/format";
import { useData } from "../data/hooks";
import { useLiveRun } from "../data/stream";
import type { PlanningRecord, Run, RunEvent, TextFile } from "../data/types";
import { AuthBadge, NoCredential } from "../pages/auth";
import { PlanText } from "../pages/plans";
import { Button, Callout, Card, Dot, Facts, Prose, Status } from "../ui/basics";
import { Empty, Loaded, useTabs } from "../ui/page";
import { Lead, Table } from "../ui/table";
import { CancelButton, ResumeButton } from "./controls";
import { Transcript } from "./events";
import { Figures, RateLimit } from "./figures";

type Stage = { name: string; status: string; durationMs?: number };

function checkStage({ validation, status }: PlanningRecord): Stage {
  if (status === "running") {
    return { name: "check", status: "blocked" };
  }
  const found = validation?.issuesCount ?? 0;
  return {
    name: "check",
    status:
      !validation?.enabled || (status !== "completed" && found === 0)
        ? "skipped"
        : found > 0
          ? "partial"
          : "passed",
  };
}

function Stages({ stages }: { stages: Stage[] }) {
  return (
    <ol class="stages">
      {stages.map(({ name, status, durationMs }) => (
        <li key={name}>
          <Dot status={status} />
          <Lead
            title={sentence(name)}
            about={joined(
              name === "check" && status === "partial" ? "has findings" : status,
              !!durationMs && duration(durationMs),
            )}
          />
        </li>
      ))}
    </ol>
  );
}

function Findings({ record }: { record: PlanningRecord }) {
  const { issues = [], issuesCount = 0 } = record.validation ?? {};
  return issues.length === 0 ? (
    <Empty
      icon={CircleCheck}
      title={
        issuesCount > 0
          ? `${issuesCount} findings, whose details are in the activity`
          : "No findings"
      }
      about="Each path, line and name that the plan cites is looked up, without a model."
    />
  ) : (
    <Table
      label="Findings"
      rows={issues}
      keyOf={(issue) => `${issue.line} ${issue.detail}`}
      columns={[
        { title: "Line", class: "number", cell: (issue) => issue.line },
        { title: "Finding", class: "main", cell: (issue) => <Prose text={issue.detail} /> },
        { title: "Kind", class: "minor muted", cell: (issue) => issue.kind },
      ]}
    />
  );
}

interface ReportProps {
  record: PlanningRecord;
  stages: Stage[];
  events: RunEvent[];
  count: number;
  actions?: ComponentChildren;
}

function Report({ record, stages, events, count, actions }: ReportProps) {
  const [tab, tabs] = useTabs("pane", { activity: "Activity", plan: "Plan", findings: "Findings" });
  const name = record.planFile?.replace(/^.*\.squad\/plans\//, "");
  const plan = useData<TextFile>(name && tab === "plan" ? path`plans/${name}` : null);
  const story = `${record.feature}/${record.storyId}`;
  const aside = (
    <>
      {actions}
      {name && (
        <Button kind="primary" icon={ListChecks} href={path`/plans/${name}`}>
          {record.partial ? "Open the partial plan" : "Open the plan"}
        </Button>
      )}
    </>
  );
  return (
    <div class="split">
      <Card
        title={
          <span class="row">
            {story} <Status status={record.partial ? "partial" : record.status} />
          </span>
        }
        aside={aside}
      >
        <Stages stages={[...stages, checkStage(record)]} />
        {tabs}
        {tab === "activity" && <Transcript events={events} count={count} named />}
        {tab === "plan" &&
          (name ? (
            <Loaded from={plan}>{({ text }) => <PlanText text={text} />}</Loaded>
          ) : (
            <Empty icon={FileText} title="No plan has been saved" />
          ))}
        {tab === "findings" && <Findings record={record} />}
      </Card>
      <Card title="Run identity">
        <Facts
          of={{
            Story: <a href={path`/stories/${story}`}>{story}</a>,
            Provider: record.provider ?? missing,
            Runtime: record.backend ?? record.plannerRuntime?.kind ?? missing,
            Model: record.model ?? missing,
            Auth: record.authMode ? <AuthBadge mode={record.authMode} /> : missing,
            Time: duration(record.durationMs),
            Tokens: record.stats
              ? `${quantity(record.stats.inputTokens)} in · ${quantity(record.stats.outputTokens)} out`
              : missing,
            "Cache hits": percent(record.stats?.cacheHitRatio),
            Cost: usd(record.costUsd),
          }}
        />
      </Card>
    </div>
  );
}

export function LivePlanning({ first }: { first: Run }) {
  const live = useLiveRun(first);
  const run = live.report.value;
  const record = useData<PlanningRecord>(path`planning/${run.id}`);
  const failed = run.status === "failed" ? run.results.find((task) => task.error) : undefined;
  const last = run.results.findLast((task) => task.attempts > 0);
  const actions =
    run.status === "running" ? (
      <CancelButton run={run} />
    ) : (
      run.status !== "completed" && <ResumeButton run={run} />
    );
  return (
    <>
      <Figures live={live} />
      <RateLimit live={live} subscription={record.data?.authMode === "subscription"} />
      {failed?.errorCode === "auth" && failed.backend === "claude" ? (
        <NoCredential message={failed.error ?? ""} />
      ) : (
        failed && (
          <Callout tone="danger" title={sentence(failed.error ?? "")}>
            {failed.hint && <Prose text={failed.hint} />}
          </Callout>
        )
      )}
      <Loaded from={record}>
        {(data) => (
          <Report
            record={{
              backend: last?.backend,
              model: last?.model,
              ...data,
              status: run.status,
              durationMs: run.durationMs,
              costUsd: run.costUsd,
            }}
            stages={run.results.map((task) => ({ ...task, name: task.task }))}
            events={live.events}
            count={live.count.value}
            actions={actions}
          />
        )}
      </Loaded>
    </>
  );
}

export function PlanningReplay({ id, missing: problem }: { id: string; missing?: Problem }) {
  const replay = useData<{ run: PlanningRecord; events: RunEvent[] }>(path`planning/${id}/replay`, {
    on: 0,
  });
  return (
    <Loaded from={{ ...replay, problem: replay.problem && (problem ?? replay.problem) }}>
      {({ run, events }) => {
        const scouted = events.some((event) => event.task === "scout");
        const stages = [
          { name: "scout", status: scouted ? "completed" : "skipped" },
          { name: "draft", status: run.status },
        ];
        return <Report record={run} stages={stages} events={events} count={events.length} />;
      }}
    </Loaded>
  );
}
