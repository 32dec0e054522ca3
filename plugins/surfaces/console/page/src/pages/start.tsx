import { Eye, Play } from "lucide-preact";
import { useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { path } from "../data/api";
import { joined, usd } from "../data/format";
import { useAction, useData, useKept, useQuery } from "../data/hooks";
import type { Shelved } from "../data/types";
import { Button, Card, Prose } from "../ui/basics";
import { Checkbox, Field, Form, RunFields, Select, type Values, valuesOf } from "../ui/forms";
import { Loaded, Page, Trouble, useTabs } from "../ui/page";
import { Lead, Table } from "../ui/table";

interface Catalog {
  recipes: { name: string; description: string }[];
  squads: { name: string; mission: string }[];
  agents: { target: string; description: string }[];
}

interface Preview {
  checkCommand: string;
  maxCostUsd: number;
  tasks: {
    task: string;
    backend: string;
    model: string;
    permissions: string;
    workspace: string;
    dependsOn: string[];
  }[];
}

function Targets({ catalog }: { catalog: Catalog }) {
  const { query, set } = useQuery();
  const plans = useData<{ plans: Shelved[] }>("plans").data?.plans ?? [];
  const groups = {
    Recipes: catalog.recipes.map(({ name, description }) => ({
      value: `recipe:${name}`,
      name,
      about: description,
    })),
    Squads: catalog.squads.map(({ name, mission }) => ({
      value: `squad:${name}`,
      name,
      about: mission,
    })),
    Plans: plans.map(({ name, title }) => ({ value: `plan:${name}`, name, about: title })),
    Agents: catalog.agents.map(({ target, description }) => ({
      value: target,
      name: target,
      about: description,
    })),
  };
  const all = Object.values(groups).flat();
  const chosen = all.find((each) => each.value === (query.target ?? "recipe:feature"));
  return (
    <div class="stack tight">
      <Select
        label="What to run"
        name="target"
        required
        value={chosen?.value ?? ""}
        onChange={(target) => set({ target })}
      >
        {Object.entries(groups).map(
          ([label, members]) =>
            members.length > 0 && (
              <optgroup key={label} label={label}>
                {members.map(({ value, name }) => (
                  <option key={value} value={value}>
                    {name}
                  </option>
                ))}
              </optgroup>
            ),
        )}
      </Select>
      {chosen?.about && <Prose text={chosen.about} muted />}
    </div>
  );
}

function Outline({ preview }: { preview: Preview }) {
  return (
    <Card
      title="What would run"
      aside={<span class="muted small">At most {usd(preview.maxCostUsd)}</span>}
      flush
    >
      <Table
        label="Tasks"
        rows={preview.tasks}
        keyOf={(task) => task.task}
        columns={[
          {
            title: "Task",
            class: "main",
            cell: (task) => (
              <Lead
                title={task.task}
                about={task.dependsOn.length > 0 ? `after ${task.dependsOn.join(", ")}` : ""}
              />
            ),
          },
          { title: "On", cell: (task) => joined(task.backend, task.model) },
          { title: "May", class: "minor", cell: (task) => task.permissions },
          { title: "Works in", class: "minor", cell: (task) => task.workspace },
        ]}
      />
      <div class="more">
        <Prose
          muted
          text={
            preview.checkCommand
              ? `The project's check is \`${preview.checkCommand}\`.`
              : "The project has no check."
          }
        />
      </div>
    </Card>
  );
}

function StartForm({ swarm }: { swarm: boolean }) {
  const { route } = useLocation();
  const action = useAction("inline");
  const catalog = useData<Catalog>("targets");
  const [preview, setPreview] = useState<Preview>();
  const [typed, keep] = useKept<string>("task");
  const kept = { initial: typed ?? "", onInput: keep };
  const endpoint = swarm ? "swarms" : "runs";
  const start = async (values: Values) => {
    const reply = await action.send<{ id: string }>("POST", endpoint, values, "Started.");
    if (reply) {
      keep(null);
      route(path`/runs/${reply.data.id}`);
    }
  };
  const outline = async () => {
    const form = document.querySelector<HTMLFormElement>("main form");
    const reply =
      form &&
      (await action.send<Preview & { preview?: Preview }>(
        "POST",
        endpoint,
        { ...valuesOf(form), dryRun: true },
        "",
      ));
    setPreview(reply?.data.preview ?? reply?.data);
  };
  return (
    <>
      <Card>
        <Form onSubmit={start}>
          {swarm ? (
            <Field
              label="Goal"
              name="goal"
              {...kept}
              type="lines"
              required
              help="A planner splits it into tasks. You approve the plan before anything is changed."
            />
          ) : (
            <>
              <Loaded from={catalog}>{(data) => <Targets catalog={data} />}</Loaded>
              <Field
                label="Task"
                name="task"
                {...kept}
                type="lines"
                help="What you want done. A squad without one works toward its goals, and a plan needs none."
              />
            </>
          )}
          <RunFields />
          <div class="row roomy">
            {!swarm && (
              <Checkbox name="worktree">Work in worktrees, and merge only checked work</Checkbox>
            )}
            <Checkbox name="sandbox">Run in a sandbox</Checkbox>
          </div>
          <Trouble problem={action.problem} />
          <div class="row">
            <Button submits kind="primary" icon={Play} busy={action.busy}>
              Start
            </Button>
            <Button icon={Eye} onClick={outline}>
              Preview
            </Button>
          </div>
        </Form>
      </Card>
      {preview && <Outline preview={preview} />}
    </>
  );
}

export function StartPage() {
  const [kind, tabs] = useTabs("kind", { run: "Recipe, squad or plan", swarm: "Swarm" });
  return (
    <Page
      title="New run"
      about="It runs in the background, and goes on if you close the console."
      within={{ title: "Runs", href: "/runs" }}
    >
      {tabs}
      <StartForm key={kind} swarm={kind === "swarm"} />
    </Page>
  );
}
