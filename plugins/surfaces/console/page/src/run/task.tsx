// One task: what it said and did, what it made, and what "done" meant.
import { FileText, Pause, Play, Receipt as ReceiptIcon } from "lucide-preact";
import { path, withQuery } from "../data/api";
import { counted, duration, joined, sentence, usd } from "../data/format";
import { useAction, useData } from "../data/hooks";
import type { LiveRun } from "../data/live-run";
import type { Task } from "../data/types";
import { Button, Callout, Card, Facts, Prose, Status } from "../ui/basics";
import { Composer } from "../ui/forms";
import { Markdown } from "../ui/markdown";
import { Empty, Loaded, useTabs } from "../ui/page";
import { Changes } from "./changes";
import { isPausable, isPaused } from "./controls";
import { Transcript } from "./events";

export function Artifact({ run, task }: { run: string; task: Task }) {
  const route = task.artifactPath && withQuery(path`runs/${run}/artifact`, { task: task.task });
  const logs = useData<{ results: { artifact: string | null }[] }>(route, { on: task.attempts });
  return route ? (
    <Loaded from={logs}>
      {({ results }) => <Markdown text={results[0]?.artifact ?? "Its file is gone."} />}
    </Loaded>
  ) : (
    <Empty icon={FileText} title="No artifact yet" about="A task has one once it has completed." />
  );
}

function Receipt({ task }: { task: Task }) {
  const { receipt } = task;
  return receipt ? (
    <Facts
      of={{
        Result: <Status status={receipt.result} />,
        Check: receipt.check ? <code>{receipt.check}</code> : "None",
        "Exit status": joined(
          String(receipt.exitStatus ?? "None"),
          receipt.failedBefore && "it failed before the task too",
        ),
        Commit: receipt.commit ? <code>{receipt.commit.slice(0, 12)}</code> : "None",
        Changed: counted(receipt.changedFiles, "file"),
        "Tests changed": receipt.changedTests.join(", ") || "None",
        "Sent back": counted(task.reworks, "time"),
        Cost: usd(task.costUsd),
      }}
    />
  ) : (
    <Empty
      icon={ReceiptIcon}
      title="No receipt"
      about="A task gets one when its edits or its check are judged."
    />
  );
}

function TaskTranscript({ live, task }: { live: LiveRun; task: string }) {
  const events = (live.count.value > 0 && live.byTask.get(task)) || [];
  return <Transcript events={events} count={events.length} />;
}

export function TaskPanel({ live, task }: { live: LiveRun; task: Task }) {
  const run = live.report.value;
  const action = useAction();
  const [pane, tabs] = useTabs("pane", {
    transcript: !run.archived && "Transcript",
    artifact: "Artifact",
    diff: !run.archived && "Diff",
    receipt: "Receipt",
  });
  const order = (verb: string, more?: object) =>
    action.send("POST", path`runs/${run.id}/${verb}`, { task: task.task, ...more });
  const running = run.status === "running";
  const aside = (
    <>
      <span class="muted small">
        {joined(
          task.backend,
          task.model,
          task.owner,
          task.attempts > 1 && counted(task.attempts, "attempt"),
          duration(task.durationMs),
          usd(task.costUsd),
        )}
      </span>
      <Status status={task.status} />
      {running && isPausable(task) && (
        <Button
          kind="quiet"
          icon={Pause}
          label={`Pause ${task.task}`}
          onClick={() => order("pause")}
        />
      )}
      {isPaused(task) && (
        <Button
          kind="quiet"
          icon={Play}
          label={`Unpause ${task.task}`}
          onClick={() => order("unpause")}
        />
      )}
    </>
  );
  return (
    <Card title={joined(task.task, task.title)} aside={aside}>
      {task.error && (
        <Callout
          tone={task.status === "failed" ? "danger" : "warning"}
          title={sentence(task.error)}
        >
          {task.hint && <Prose text={task.hint} />}
        </Callout>
      )}
      {task.denied.length > 0 && (
        <Callout tone="warning" title={`${counted(task.denied.length, "tool call")} denied`}>
          {task.denied.slice(-3).map(({ tool, detail, hint }) => (
            <Prose key={tool + detail} text={`${tool} \`${detail}\` ${hint}`} />
          ))}
        </Callout>
      )}
      {tabs}
      {pane === "transcript" && <TaskTranscript live={live} task={task.task} />}
      {pane === "artifact" && <Artifact run={run.id} task={task} />}
      {pane === "diff" && (
        <Changes run={run.id} task={task.task} stage={`${task.status} ${task.attempts}`} />
      )}
      {pane === "receipt" && <Receipt task={task} />}
      {running && task.status !== "completed" && (
        <Composer
          label={`Tell ${task.task} something`}
          verb="Steer"
          send={(message) => order("steer", { message })}
        />
      )}
    </Card>
  );
}
