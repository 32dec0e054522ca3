import { Activity, Play, Sparkles } from "lucide-preact";
import { ago, counted, duration, joined, missing, percent, quantity, usd } from "../data/format";
import { useData } from "../data/hooks";
import {
  type Config,
  type Meta,
  type PlanningHistory,
  type RunSummary,
  settingOf,
} from "../data/types";
import { Button, Card, Meter, Stat } from "../ui/basics";
import { Bars, Ring, Sparkline } from "../ui/charts";
import { Empty, Loaded, Page } from "../ui/page";
import { RunTable } from "./runs";

interface Overview {
  costs: { today: number | null; week: number | null; runsToday: number; dailyBudget: number };
  sessions: { active: number };
}

function Spend() {
  const overview = useData<Overview>("dashboard").data;
  const costs = overview?.costs;
  return (
    <Card>
      <Stat label="Spent today" value={usd(costs?.today)}>
        {costs &&
          joined(`${usd(costs.week)} this week`, counted(overview.sessions.active, "session"))}
      </Stat>
      {costs && (
        <Meter
          ratio={costs.runsToday / (costs.dailyBudget || 1)}
          label={`Runs have spent ${usd(costs.runsToday)} of the daily cap of ${usd(costs.dailyBudget)}`}
        />
      )}
    </Card>
  );
}

function Summary({ history }: { history?: PlanningHistory }) {
  const config = useData<Config>("config").data;
  const meta = useData<Meta>("meta", { on: 0 }).data;
  const shelf = useData<{ stories: number; plans: number; unplanned: number }>(
    "stories/brief",
  ).data;
  const provider = settingOf(config, "planner.provider");
  const copies =
    settingOf(config, "planner.mode") === "copy" ||
    settingOf(config, "planner.enabled") === "false";
  const last = history?.lastRun;
  return (
    <div class="grid">
      <Card>
        <Stat label="Project" value={settingOf(config, "project.name") || meta?.name || missing}>
          {shelf &&
            joined(
              counted(shelf.stories, "story", "stories"),
              counted(shelf.plans, "plan"),
              shelf.unplanned > 0 && `${shelf.unplanned} to plan`,
            )}
        </Stat>
      </Card>
      <Card>
        <Stat
          label="Planner"
          value={
            !config
              ? missing
              : copies
                ? "Copy mode"
                : provider || settingOf(config, "backend") || "Your assistant"
          }
        >
          {settingOf(config, `planner.modelOverride.${provider}`) ||
            last?.model ||
            "The usual model"}
        </Stat>
      </Card>
      <Card>
        <Stat label="Last cache hit" value={percent(last?.stats?.cacheHitRatio)}>
          {last ? `Planned ${ago(last.completedAt)}` : "Nothing planned yet"}
        </Stat>
      </Card>
      <Spend />
    </div>
  );
}

function PlanningCharts({ history }: { history: PlanningHistory }) {
  const runs = history.runs.filter((run) => run.stats).reverse();
  const tokens = runs.map(({ stats }) => (stats?.inputTokens ?? 0) + (stats?.outputTokens ?? 0));
  const stats = history.lastRun?.stats;
  const ratio = stats?.cacheHitRatio ?? 0;
  const span = <span class="muted small">{counted(runs.length, "planning run")}</span>;
  return runs.length === 0 ? null : (
    <div class="grid wide">
      <Card title="Cache hit ratio" aside={<span class="muted small">Latest planning run</span>}>
        <div class="row roomy">
          <Ring ratio={ratio} label={`${percent(ratio)} of the prompt tokens came from the cache`}>
            {percent(ratio)}
          </Ring>
          <div class="stack tight">
            <Stat label="From the cache" value={quantity(stats?.cacheReadTokens)} />
            <Stat label="Sent afresh" value={quantity(stats?.inputTokens)} />
          </div>
        </div>
      </Card>
      <Card title="Token spend" aside={span}>
        <Stat
          label="Input and output"
          value={quantity(tokens.reduce((sum, each) => sum + each, 0))}
        />
        <Sparkline values={tokens} label={`Tokens of each run: ${tokens.join(", ")}`} />
      </Card>
      <Card title="Run duration" aside={span}>
        <Bars
          label={`Length of each run: ${runs.map((run) => duration(run.durationMs)).join(", ")}`}
          format={(seconds) => `${seconds}s`}
          bars={runs.map((run) => ({
            key: run.runId,
            parts: [
              {
                class: run.status === "completed" ? "series-0" : "series-other",
                value: (run.durationMs ?? 0) / 1000,
                title: joined(run.storyId, duration(run.durationMs), run.status),
              },
            ],
          }))}
        />
      </Card>
    </div>
  );
}

export function Dashboard() {
  const history = useData<PlanningHistory>("planning");
  const recent = useData<{ runs: RunSummary[] }>("runs?limit=8");
  const actions = (
    <>
      <Button icon={Sparkles} href="/generate">
        Generate a plan
      </Button>
      <Button kind="primary" icon={Play} href="/start">
        New run
      </Button>
    </>
  );
  return (
    <Page title="Dashboard" about={useData<Meta>("meta", { on: 0 }).data?.root} actions={actions}>
      <Summary history={history.data} />
      <Loaded from={history}>{(data) => <PlanningCharts history={data} />}</Loaded>
      <Card title="Recent runs" aside={<a href="/runs">All runs</a>} flush>
        <Loaded from={recent}>
          {({ runs }) =>
            runs.length > 0 ? (
              <RunTable runs={runs} />
            ) : (
              <Empty
                icon={Activity}
                title="Nothing has run here yet"
                about="Start a recipe, a squad or a swarm, and watch it here."
              />
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
