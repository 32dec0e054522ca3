import { cacheRatio, duration, percent, quantity, usd } from "../data/format";
import { useNow } from "../data/hooks";
import type { LiveRun } from "../data/live-run";
import type { RunEvent } from "../data/types";
import { Callout, Meter, Prose, Stat } from "../ui/basics";
import { Ring } from "../ui/charts";

export function Figures({ live }: { live: LiveRun }) {
  const run = live.report.value;
  const running = run.status === "running" && live.count.value > 0;
  const now = useNow(running);
  const elapsed = running
    ? Math.max(live.stint.earlierMs + now - live.stint.from, run.durationMs)
    : run.durationMs;
  const tasks = run.results.filter((task) => !task.teammate && !task.cleared);
  const completed = tasks.filter((task) => task.status === "completed").length;
  return (
    <div class="card figures">
      <Stat label="Tasks" value={`${completed} of ${tasks.length}`}>
        <Meter ratio={completed / (tasks.length || 1)} label="Tasks completed" tone="good" />
      </Stat>
      <Stat label={run.costEstimated ? "Cost, estimated" : "Cost"} value={usd(run.costUsd)}>
        {run.budgetUsd === null ? "No budget of its own" : `of ${usd(run.budgetUsd)}`}
      </Stat>
      <Stat label="Time" value={duration(elapsed)} />
      <Stat label="Tokens" value={quantity(run.tokens.input + run.tokens.output)}>
        {quantity(run.tokens.input)} in · {quantity(run.tokens.output)} out
      </Stat>
      <Stat label="Cache hits" value={percent(cacheRatio(run.tokens))}>
        {quantity(run.tokens.cacheRead)} tokens
      </Stat>
    </div>
  );
}

function endOfWait({ type, at, data }: RunEvent): number {
  return type === "throttled" ? at + (data?.milliseconds ?? 0) : (data?.resetsAt ?? 0);
}

/** Counts down a wait that a provider has asked for. */
export function RateLimit({ live, subscription }: { live: LiveRun; subscription?: boolean }) {
  const recent = live.events.slice(Math.max(live.count.value - 200, 0));
  const wait = recent.findLast((event) => endOfWait(event) > Date.now());
  const over =
    wait &&
    recent.some(
      (event) =>
        event.task === wait.task && event.sequence > wait.sequence && event.type === "started",
    );
  const now = useNow(!!wait && !over);
  if (!wait || over) {
    return null;
  }
  const left = Math.ceil((endOfWait(wait) - now) / 1000) * 1000;
  const quota = wait.type !== "throttled";
  const title = subscription
    ? "Claude usage limit reached"
    : quota
      ? "A usage limit is reached"
      : "The provider is limiting the rate";
  const next =
    live.report.value.status === "running" ? "It goes on by itself." : "Resume it after that.";
  return (
    <Callout tone="warning" title={title}>
      <div class="row roomy">
        <Ring
          small
          tone="warning"
          ratio={left / (endOfWait(wait) - wait.at)}
          label="Time left to wait"
        >
          <span role="timer">{left < 60_000 ? `${left / 1000}s` : duration(left)}</span>
        </Ring>
        <Prose
          text={`${subscription ? "Planning shares one usage window with Claude and Claude Code. " : ""}\`${wait.task}\` has to wait until ${new Date(endOfWait(wait)).toLocaleTimeString()}. ${next}`}
        />
      </div>
    </Callout>
  );
}
