import { Equal, GitCompare, ListChecks, Play } from "lucide-preact";
import { path, withQuery } from "../data/api";
import { splitName } from "../data/format";
import { useData, useQuery } from "../data/hooks";
import type { Shelved, TextFile } from "../data/types";
import { Button, Card, Facts, Status } from "../ui/basics";
import { type DiffLine, FileDiff } from "../ui/diff";
import { Editor } from "../ui/editor";
import { options, Select } from "../ui/forms";
import { Markdown } from "../ui/markdown";
import { Empty, Loaded, Page, useTabs } from "../ui/page";
import { Features, RemoveButton, Trash } from "./shelf";

const within = { title: "Plans", href: "/plans" };

/** Without the comments and the front matter in which a plan's origin is recorded. */
export function PlanText({ text }: { text: string }) {
  return (
    <Markdown
      text={text.replace(
        /^\uFEFF?(\s*(<!-- squad[\w-]*: [^\n]*-->|---\r?\nsquad[\w-]*: [^\n]*\n---))+/,
        "",
      )}
    />
  );
}

export function PlansPage() {
  const shelf = useData<{ plans: Shelved[] }>("plans");
  const [tab, tabs] = useTabs("tab", { plans: "By feature", trash: "Trash" });
  const compare = (feature: string) => (
    <Button kind="quiet" icon={GitCompare} href={path`/plans/${feature}/diff`}>
      Compare
    </Button>
  );
  const none = (
    <Card>
      <Empty
        icon={ListChecks}
        title="No plans yet"
        about="A plan turns a story into tasks that can be run and checked."
      >
        <Button kind="primary" href="/generate">
          Generate a plan
        </Button>
      </Empty>
    </Card>
  );
  return (
    <Page title="Plans" about="How each story is to be built.">
      {tabs}
      {tab === "trash" ? (
        <Trash />
      ) : (
        <Loaded from={shelf}>
          {({ plans }) =>
            plans.length > 0 ? <Features section="plans" items={plans} aside={compare} /> : none
          }
        </Loaded>
      )}
    </Page>
  );
}

interface Plan extends TextFile {
  name: string;
  feature: string;
  title: string;
  story: string;
  ticket: string;
  status: string;
  planningRun: string;
  lastRun: string;
  tasks: { title: string; line: number }[];
}

function About({ plan }: { plan: Plan }) {
  const link = (section: string, name: string) =>
    name ? <a href={`/${section}${path`/${name}`}`}>{name}</a> : "None";
  return (
    <div class="stack">
      <Card title="About">
        <Facts
          of={{
            Story: link("stories", plan.story),
            Ticket: plan.ticket || "None",
            "Planned in": link("runs", plan.planningRun),
            "Last run": link("runs", plan.lastRun),
          }}
        />
      </Card>
      <Card title="Tasks">
        {plan.tasks.length === 0 && <p class="muted">None were found.</p>}
        <ol class="instructions">
          {plan.tasks.map((task) => (
            <li key={task.line}>{task.title}</li>
          ))}
        </ol>
      </Card>
    </div>
  );
}

export function PlanPage({ name }: { name: string }) {
  const route = path`plans/${name}`;
  const found = useData<Plan>(route);
  const [tab, tabs] = useTabs("tab", { read: "Read", edit: "Edit" });
  const known = found.data;
  const actions = known && (
    <>
      <RemoveButton
        section="plans"
        name={known.name}
        about="It goes to the trash. Its story stays."
      />
      <Button
        icon={GitCompare}
        href={withQuery(path`/plans/${known.feature}/diff`, { from: known.name })}
      >
        Compare
      </Button>
      <Button
        kind="primary"
        icon={Play}
        href={withQuery("/start", { target: `plan:${known.name}` })}
      >
        Run the plan
      </Button>
    </>
  );
  return (
    <Page
      title={known?.title || name}
      badge={known && <Status status={known.status} />}
      about={name}
      within={within}
      actions={actions}
    >
      <Loaded from={found}>
        {(plan) => (
          <div class="split">
            <Card>
              {tabs}
              {tab === "read" ? (
                <PlanText text={plan.text} />
              ) : (
                <Editor
                  file={plan}
                  route={route}
                  label="The plan's markdown"
                  reload={found.reload}
                />
              )}
            </Card>
            <About plan={plan} />
          </div>
        )}
      </Loaded>
    </Page>
  );
}

const earlier = "earlier";

function Comparison({ feature, names }: { feature: string; names: string[] }) {
  const { query, set } = useQuery();
  const own = names.filter((name) => splitName(name)[0] === feature);
  const from = query.from ?? own[0] ?? "";
  const to = query.to ?? own.find((name) => name !== from) ?? "";
  const request = to === earlier ? { plan: from } : { plan: from, other: to };
  const diff = useData<{ lines: DiffLine[]; added: number; removed: number }>(
    from && to ? withQuery("plans/diff", request) : null,
  );
  return (
    <>
      <div class="fields">
        <Select label="Plan" value={from} onChange={(name) => set({ from: name })}>
          {options(names)}
        </Select>
        <Select label="Compared with" value={to} onChange={(name) => set({ to: name })}>
          <option value="">Choose one</option>
          <option value={earlier}>Its earlier version, in the trash</option>
          {options(names)}
        </Select>
      </div>
      {from && to ? (
        <Loaded from={diff}>
          {({ lines, added, removed }) =>
            added + removed > 0 ? (
              <FileDiff name={to === earlier ? from : `${from} → ${to}`} lines={lines} />
            ) : (
              <Empty icon={Equal} title="The two are the same" />
            )
          }
        </Loaded>
      ) : (
        <Empty icon={GitCompare} title="Choose two plans" />
      )}
    </>
  );
}

export function ComparePage({ feature }: { feature: string }) {
  return (
    <Page title="Compare plans" about={feature} within={within}>
      <Loaded from={useData<{ plans: Shelved[] }>("plans")}>
        {({ plans }) => <Comparison feature={feature} names={plans.map((plan) => plan.name)} />}
      </Loaded>
    </Page>
  );
}
