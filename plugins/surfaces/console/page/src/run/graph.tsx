// A run's tasks in columns, each to the right of all that it waits for.
import { Network } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { joined, usd } from "../data/format";
import { useQuery } from "../data/hooks";
import type { Task } from "../data/types";
import { Dot, toneOf } from "../ui/basics";
import { Empty } from "../ui/page";
import { type Sight, Window } from "../ui/window";

const box = { width: 192, height: 56, across: 240, down: 72, margin: 20 };
const mostEdges = 300;

interface Node {
  task: Task;
  x: number;
  y: number;
}

/** Kahn's order, so that a chain of ten thousand needs no recursion. */
function place(tasks: Task[]): Map<string, Node> {
  const names = new Set(tasks.map((task) => task.task));
  const links = tasks.flatMap((task) =>
    task.dependsOn.filter((name) => names.has(name)).map((from) => ({ from, task })),
  );
  const followers = Map.groupBy(links, (link) => link.from);
  const waiting = new Map(
    [...Map.groupBy(links, (link) => link.task)].map(([task, own]) => [task, own.length]),
  );
  const nodes = new Map<string, Node>();
  let column = tasks.filter((task) => !waiting.has(task));
  for (let x = box.margin; column.length > 0; x += box.across) {
    const next: Task[] = [];
    for (const [row, task] of column.entries()) {
      nodes.set(task.task, { task, x, y: box.margin + row * box.down });
      for (const { task: follower } of followers.get(task.task) ?? []) {
        const left = (waiting.get(follower) ?? 0) - 1;
        waiting.set(follower, left);
        if (left === 0) {
          next.push(follower);
        }
      }
    }
    column = next;
  }
  return nodes;
}

function curve(from: Node, to: Node, taken: Set<string>): string {
  const [x, y] = [from.x + box.width, from.y + box.height / 2];
  const toY = to.y + box.height / 2;
  const bend = (box.across - box.width) / 2;
  // One that skips columns runs in the gap below its own row, if a box is in its way.
  let lane = y;
  for (let at = from.x + box.across; at < to.x && lane === y; at += box.across) {
    lane += taken.has(`${at} ${from.y}`) ? box.down / 2 : 0;
  }
  return to.x - from.x > box.across
    ? `M${x} ${y}C${x + bend} ${y} ${x + bend} ${lane} ${x + 2 * bend} ${lane}H${to.x - 2 * bend}C${to.x - bend} ${lane} ${to.x - bend} ${toY} ${to.x} ${toY}`
    : `M${x} ${y}C${x + bend} ${y} ${x + bend} ${toY} ${to.x} ${toY}`;
}

export function Graph({ tasks, chosen }: { tasks: Task[]; chosen?: string }) {
  const { href } = useQuery();
  const { nodes, taken, edges, width, height } = useMemo(() => {
    const placed = place(tasks.filter((task) => !task.teammate && !task.cleared));
    const all = [...placed.values()];
    return {
      nodes: all,
      taken: new Set(all.map(({ x, y }) => `${x} ${y}`)),
      edges: all.flatMap((to) =>
        to.task.dependsOn.flatMap((name) => placed.get(name) ?? []).map((from) => ({ from, to })),
      ),
      width: all.reduce((most, node) => Math.max(most, node.x), 0) + box.width + box.margin,
      height: all.reduce((most, node) => Math.max(most, node.y), 0) + box.height + box.margin,
    };
  }, [tasks]);
  const draw = (sight: Sight) => {
    const seen = ({ x, y }: Node) =>
      x > sight.left && x < sight.right && y > sight.top && y < sight.bottom;
    return (
      <>
        <svg class="edges" aria-hidden="true">
          {edges
            .filter(({ from, to }) => seen(from) || seen(to))
            .slice(0, mostEdges)
            .map(({ from, to }) => (
              <path
                key={`${from.task.task} ${to.task.task}`}
                class={[from, to].some((node) => node.task.task === chosen) ? "chosen" : ""}
                d={curve(from, to, taken)}
              />
            ))}
        </svg>
        {nodes.filter(seen).map(({ task, x, y }) => (
          <a
            key={task.task}
            class={`node ${toneOf(task.status)}`}
            href={href({ task: task.task })}
            aria-current={task.task === chosen ? "true" : undefined}
            title={task.title}
            style={{
              left: `${x}px`,
              top: `${y}px`,
              width: `${box.width}px`,
              height: `${box.height}px`,
            }}
          >
            <span class="row">
              <Dot status={task.status} />
              <strong class="clip grow">{task.task}</strong>
              {task.costUsd > 0 && <span class="muted small">{usd(task.costUsd)}</span>}
            </span>
            <small class="clip">
              {joined(task.question ? "asking" : task.status, task.backend)}
            </small>
          </a>
        ))}
      </>
    );
  };
  return nodes.length === 0 ? (
    <Empty icon={Network} title="No tasks yet" />
  ) : (
    <div class="graph">
      <Window label="Task graph" width={width} height={height}>
        {draw}
      </Window>
    </div>
  );
}
