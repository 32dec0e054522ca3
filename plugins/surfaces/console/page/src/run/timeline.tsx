import { scaleLinear } from "d3-scale";
import { duration, joined, usd } from "../data/format";
import { useNow, useQuery } from "../data/hooks";
import type { LiveRun } from "../data/live-run";
import { Dot, toneOf } from "../ui/basics";
import { Rows } from "../ui/window";

export function Timeline({ live, chosen }: { live: LiveRun; chosen?: string }) {
  const { href } = useQuery();
  const run = live.report.value;
  const running = run.status === "running";
  const now = useNow(running);
  const begin = live.events[0]?.at ?? now;
  const end = running ? now : (live.events[live.count.value - 1]?.at ?? now);
  const x = scaleLinear([0, Math.max(end - begin, 1)], [0, 100]).clamp(true);
  return (
    <div class="timeline" data-events={live.count.value}>
      <div class="lane axis" aria-hidden="true">
        <span>Task</span>
        <div>
          {x.ticks(5).map(
            (tick) =>
              x(tick) < 94 && (
                <span key={tick} style={{ left: `${x(tick)}%` }}>
                  {tick === 0 ? "0" : duration(tick)}
                </span>
              ),
          )}
        </div>
        <span class="number minor">Cost</span>
      </div>
      <Rows label="Timeline" rows={run.results} rowHeight={34}>
        {(task) => (
          <a
            class="lane"
            href={href({ task: task.task })}
            aria-current={task.task === chosen ? "true" : undefined}
          >
            <span class="row">
              <Dot status={task.status} />
              <span class="clip grow">{task.task}</span>
              <span class="unseen">{joined(task.status, duration(task.durationMs))}</span>
            </span>
            <div>
              {live.spans.get(task.task)?.map(({ from, to = end, status }) => (
                <i
                  key={from}
                  class={toneOf(status === "running" && !running ? "interrupted" : status)}
                  title={joined(status, duration(to - from))}
                  style={{ left: `${x(from - begin)}%`, width: `${x(to - from)}%` }}
                />
              ))}
            </div>
            <span class="number minor muted">{usd(task.costUsd)}</span>
          </a>
        )}
      </Rows>
    </div>
  );
}
