import { CircleDollarSign } from "lucide-preact";
import { withQuery } from "../data/api";
import { ago, joined, percent, quantity, usd } from "../data/format";
import { useData, useQuery } from "../data/hooks";
import { Card, Meter, Stat, Status } from "../ui/basics";
import { type Bar, Bars } from "../ui/charts";
import { Select } from "../ui/forms";
import { Empty, Loaded, Page, useTabs } from "../ui/page";
import { Table } from "../ui/table";

type Group = "squad" | "model" | "backend";

interface Row extends Partial<Record<Group | "day", string | null>> {
  costUsd: number;
  calls: number;
  inputTokens: number;
  outputTokens: number;
  cacheReadTokens: number;
}

interface Report {
  rows: Row[];
  since: string | null;
  totals: Row & { cacheHitRatio: number | null };
  today: number;
  week: number;
  burnUsdPerHour: number;
  budget: { daily: number; spent: number };
  plan: { flat: boolean };
  limits: {
    backend: string;
    window: string;
    status: string;
    usedPercent: number | null;
    resetsAt: string | null;
  }[];
}

const colours = 6;
const dayNames = new Intl.DateTimeFormat("en", { month: "short", day: "numeric", timeZone: "UTC" });

/** The local days up to today, as the report names them. */
function lastDays(count: number): string[] {
  const now = new Date();
  return Array.from({ length: count }, (_, at) =>
    new Date(Date.UTC(now.getFullYear(), now.getMonth(), now.getDate() - count + 1 + at))
      .toISOString()
      .slice(0, 10),
  );
}

function Spending({
  daily,
  totals,
  group,
  days,
}: {
  daily: Report;
  totals: Row[];
  group: Group;
  days: string[];
}) {
  const nameOf = (row: Row) => row[group] || "(none)";
  const ranked = totals.toSorted((one, other) => other.costUsd - one.costUsd);
  const ranks = new Map(ranked.map((row, at) => [nameOf(row), at]));
  const rankOf = (row: Row) => ranks.get(nameOf(row)) ?? colours;
  const series = (row: Row) => (rankOf(row) < colours ? `series-${rankOf(row)}` : "series-other");
  const byDay = Map.groupBy(
    daily.rows.toSorted((one, other) => rankOf(one) - rankOf(other)),
    (row) => row.day,
  );
  const bars = days.map((day): Bar => {
    const label = dayNames.format(new Date(day));
    return {
      key: day,
      label,
      parts: (byDay.get(day) ?? []).map((row) => ({
        class: series(row),
        value: row.costUsd,
        title: joined(label, nameOf(row), usd(row.costUsd)),
      })),
    };
  });
  return ranked.length === 0 ? (
    <Empty
      icon={CircleDollarSign}
      title="Nothing was spent in these days"
      about="Runs count here, and so do the assistants that you use by hand."
    />
  ) : (
    <>
      <div class="body">
        <Bars tall bars={bars} format={usd} label={`Cost of each day, by ${group}`} />
      </div>
      <Table
        label={`Cost by ${group}`}
        rows={ranked}
        keyOf={nameOf}
        columns={[
          {
            title: group,
            class: "main",
            cell: (row) => (
              <span class="row">
                <i class={`swatch ${series(row)}`} />
                <span class="clip grow">{nameOf(row)}</span>
              </span>
            ),
          },
          { title: "Calls", class: "number minor", cell: (row) => quantity(row.calls) },
          { title: "Input", class: "number minor", cell: (row) => quantity(row.inputTokens) },
          { title: "Output", class: "number minor", cell: (row) => quantity(row.outputTokens) },
          {
            title: "From the cache",
            class: "number minor",
            cell: (row) => quantity(row.cacheReadTokens),
          },
          {
            title: "Share",
            class: "number",
            cell: (row) => percent(row.costUsd / (daily.totals.costUsd || 1)),
          },
          { title: "Cost", class: "number", cell: (row) => <strong>{usd(row.costUsd)}</strong> },
        ]}
      />
    </>
  );
}

function Limits({ limits }: Pick<Report, "limits">) {
  return limits.length === 0 ? null : (
    <Card title="Rate limits">
      {limits.map(({ backend, window, status, usedPercent, resetsAt }) => (
        <div key={backend + window} class="row">
          <span class="grow">{joined(backend, window)}</span>
          <span class="muted">
            {joined(
              usedPercent !== null && `${usedPercent}% used`,
              resetsAt && `resets ${ago(resetsAt)}`,
            )}
          </span>
          <Status status={status} />
        </div>
      ))}
    </Card>
  );
}

export function CostPage() {
  const { query, set } = useQuery();
  const [group, tabs] = useTabs<Group>("by", {
    squad: "By squad",
    model: "By model",
    backend: "By backend",
  });
  const periods = [7, 30, 90];
  const days = lastDays(periods.find((count) => String(count) === query.days) ?? 30);
  const scope = { since: days[0], all: query.scope === "all" };
  const daily = useData<Report>(withQuery("cost", { ...scope, by: "day", thenBy: group }));
  const totals = useData<Report>(withQuery("cost", { ...scope, by: group }));
  const actions = (
    <>
      <Select
        bare
        label="Projects"
        value={query.scope ?? ""}
        onChange={(value) => set({ scope: value })}
      >
        <option value="">This project</option>
        <option value="all">All projects</option>
      </Select>
      <Select
        bare
        label="Period"
        value={String(days.length)}
        onChange={(value) => set({ days: value })}
      >
        {periods.map((count) => (
          <option key={count} value={count}>
            Last {count} days
          </option>
        ))}
      </Select>
    </>
  );
  const report = daily.data;
  return (
    <Page
      title="Cost"
      about={
        report?.plan.flat
          ? "You pay a flat rate, so these dollars are API-equivalent."
          : "What every assistant has spent, in runs or by hand."
      }
      actions={actions}
    >
      <div class="card figures">
        <Stat label="Today" value={usd(report?.today)}>
          {report && `${usd(report.burnUsdPerHour)} an hour`}
        </Stat>
        <Stat label="This week" value={usd(report?.week)} />
        <Stat label={`Last ${days.length} days`} value={usd(report?.totals.costUsd)}>
          {report && `${percent(report.totals.cacheHitRatio)} cache hits`}
        </Stat>
        <Stat
          label={`Runs today, of a cap of ${usd(report?.budget.daily)}`}
          value={usd(report?.budget.spent)}
        >
          {report && (
            <Meter
              ratio={report.budget.spent / (report.budget.daily || 1)}
              label="Share of the daily cap that is spent"
            />
          )}
        </Stat>
      </div>
      {tabs}
      <Card flush>
        <Loaded from={daily}>
          {(data) => (
            <Loaded from={{ ...totals, warnings: [] }}>
              {({ rows }) => <Spending daily={data} totals={rows} group={group} days={days} />}
            </Loaded>
          )}
        </Loaded>
      </Card>
      {report && <Limits limits={report.limits} />}
    </Page>
  );
}
