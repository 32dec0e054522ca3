// One run, live. A planning run has a view of its own.
import { useEffect } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { path } from "../data/api";
import { ago, joined, sentence } from "../data/format";
import { useData, useQuery } from "../data/hooks";
import { useLiveRun } from "../data/stream";
import { planningTarget, type Run } from "../data/types";
import { Board } from "../run/board";
import { Changes } from "../run/changes";
import { Controls, Questions } from "../run/controls";
import { Events } from "../run/events";
import { Figures, RateLimit } from "../run/figures";
import { Graph } from "../run/graph";
import { LivePlanning, PlanningReplay } from "../run/planning";
import { TaskPanel } from "../run/task";
import { Timeline } from "../run/timeline";
import { Callout, Card, Status } from "../ui/basics";
import { Loaded, Page, useTabs } from "../ui/page";

const within = { title: "Runs", href: "/runs" };

function TaskRun({ first }: { first: Run }) {
  const live = useLiveRun(first);
  const run = live.report.value;
  const { query } = useQuery();
  const edited = run.results.some((task) => task.workspace);
  const [view, tabs] = useTabs("view", {
    board: run.team && "Board",
    graph: "Graph",
    timeline: !first.archived && "Timeline",
    events: !first.archived && "Events",
    changes: edited && !first.archived && "Changes",
  });
  const task =
    run.results.find((each) => each.task === query.task) ?? (run.team ? undefined : run.results[0]);
  const completed = run.results.filter((each) => each.status === "completed").length;
  const [headline = ""] = run.task.trim().split("\n");
  return (
    <Page
      title={headline || sentence(run.target)}
      badge={<Status status={run.status} />}
      about={joined(run.target, run.id, ago(run.startedAt))}
      within={within}
      actions={!first.archived && <Controls run={run} edits={first.edits} />}
    >
      <Figures live={live} />
      {first.archived && (
        <Callout
          tone="plain"
          title="This run was made by another tool or in another place, so only its results can be read"
        />
      )}
      <Questions run={run} />
      <RateLimit live={live} />
      {tabs}
      {view === "board" && <Board run={run} />}
      {view === "changes" && <Changes run={run.id} stage={`${run.status} ${completed}`} />}
      {view === "graph" && (
        <Card flush>
          <Graph tasks={run.results} chosen={task?.task} />
        </Card>
      )}
      {view === "timeline" && (
        <Card flush>
          <Timeline live={live} chosen={task?.task} />
        </Card>
      )}
      {view === "events" && (
        <Card flush>
          <Events live={live} />
        </Card>
      )}
      {task && view !== "changes" && view !== "events" && (
        <TaskPanel key={task.task} live={live} task={task} />
      )}
    </Page>
  );
}

export function RunPage({ id }: { id: string }) {
  const found = useData<Run>(path`runs/${id}`);
  const { route, url } = useLocation();
  // `last` and a prefix may come to mean another run, so they give way to the whole id.
  const whole = found.loading ? undefined : found.data?.id;
  useEffect(() => {
    if (whole && whole !== id) {
      route(url.replace(/^[^?]*/, path`/runs/${whole}`), true);
    }
  }, [whole, id, route, url]);
  const run = found.data?.id === id ? found.data : undefined;
  if (run && run.target !== planningTarget) {
    return <TaskRun key={run.id} first={run} />;
  }
  // squad-kit's planning runs are not in the journal, and have only a record.
  const onlyRecord = run?.archived || found.problem?.code === "unknown_run";
  return (
    <Page title={run ? "Planning run" : "Run"} about={id} within={within}>
      {onlyRecord ? (
        <PlanningReplay id={id} missing={found.problem} />
      ) : (
        <Loaded from={{ ...found, data: run }}>
          {(data) => <LivePlanning key={data.id} first={data} />}
        </Loaded>
      )}
    </Page>
  );
}
