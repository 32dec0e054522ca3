// A team: its teammates, its tasks by status, and its mail.
import { LogOut, Plus, UserPlus, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { path } from "../data/api";
import { joined, timeOfDay, usd } from "../data/format";
import { useAction, useData, useQuery } from "../data/hooks";
import type { Run, Task } from "../data/types";
import { Badge, Button, Card, Dot, Status } from "../ui/basics";
import {
  Composer,
  Field,
  FormDialog,
  Opener,
  options,
  RunFields,
  Select,
  Switcher,
} from "../ui/forms";
import { Loaded } from "../ui/page";
import { Lead } from "../ui/table";

interface Teammate {
  name: string;
  status: string;
  backend: string;
  model: string;
  costUsd: number;
  task: string | null;
  error: string | null;
}

const columns = {
  "To do": ["pending", "blocked"],
  "In progress": ["running", "waiting"],
  "Needs you": ["paused", "failed", "interrupted", "skipped"],
  Done: ["completed", "cancelled"],
};

export function NewTeammate({
  team,
  onClose,
  onJoined,
}: {
  team?: string;
  onClose(): void;
  onJoined?(team: string): void;
}) {
  const action = useAction("inline");
  const agents =
    useData<{ agents: { target: string; source: string }[] }>("targets").data?.agents ?? [];
  const submit = async (values: object) => {
    const reply = await action.send<{ id: string }>("POST", "teammates", { ...values, team });
    if (reply) {
      onJoined?.(reply.data.id);
    }
    return reply;
  };
  return (
    <FormDialog
      title="Add a teammate"
      verb="Add"
      action={action}
      onSubmit={submit}
      onClose={onClose}
    >
      <div class="fields">
        <Field label="Name" name="name" placeholder="Picked for you" />
        <Select label="Specialist" name="agent">
          <option value="">None</option>
          {options(agents.filter((agent) => agent.source !== "squad").map((agent) => agent.target))}
        </Select>
      </div>
      <RunFields />
    </FormDialog>
  );
}

function NewTask({ team, names, onClose }: { team: string; names: string[]; onClose(): void }) {
  const action = useAction("inline");
  const submit = ({ after, ...values }: Record<string, unknown>) =>
    action.send("POST", path`teams/${team}/tasks`, {
      ...values,
      dependsOn: String(after ?? "")
        .split(/[\s,]+/)
        .filter(Boolean),
    });
  return (
    <FormDialog title="Add a task" verb="Add" action={action} onSubmit={submit} onClose={onClose}>
      <Field label="What is to be done" name="text" type="lines" required />
      <div class="fields">
        <Select label="Owner" name="owner">
          <option value="none">Whoever is free</option>
          {options(names)}
        </Select>
        <Field label="After tasks" name="after" placeholder="1, 2" />
      </div>
    </FormDialog>
  );
}

function TaskCard({ team, task, names }: { team: string; task: Task; names: string[] }) {
  const { href, query } = useQuery();
  const action = useAction();
  const order = (verb: string, more?: object) =>
    action.send("POST", path`teams/${team}/${verb}`, { task: task.task, ...more });
  const open = names.length > 0 && !columns.Done.includes(task.status);
  return (
    <li class="ticket" aria-current={query.task === task.task ? "true" : undefined}>
      <a href={href({ task: task.task })}>{task.title || task.task}</a>
      <div class="row small muted">
        <Dot status={task.status} />
        <span class="grow">
          {joined(
            `#${task.task}`,
            task.question ? "asking" : task.status,
            task.status === "blocked" && `after ${task.dependsOn.join(", ")}`,
            !open && task.owner,
          )}
        </span>
      </div>
      {open && (
        <div class="row">
          <Switcher
            label={`Owner of task ${task.task}`}
            value={task.owner ?? ""}
            apply={(name) => (name ? order("assign", { name }) : order("unassign"))}
          >
            <option value="">Nobody</option>
            {options([...new Set([...names, task.owner ?? ""])].filter(Boolean))}
          </Switcher>
          <Button
            kind="quiet"
            icon={X}
            label={`Cancel task ${task.task}`}
            onClick={() => order("withdraw")}
          />
        </div>
      )}
    </li>
  );
}

function Column({
  title,
  tasks,
  team,
  names,
}: {
  title: string;
  tasks: Task[];
  team: string;
  names: string[];
}) {
  const [shown, setShown] = useState(30);
  return (
    <section class="column">
      <h2 class="row">
        {title} <Badge>{tasks.length}</Badge>
      </h2>
      <ul>
        {tasks.slice(0, shown).map((task) => (
          <TaskCard key={task.task} team={team} task={task} names={names} />
        ))}
      </ul>
      {tasks.length > shown && <Button onClick={() => setShown(shown * 4)}>Show more</Button>}
    </section>
  );
}

function Mail({ run, names }: { run: Run; names: string[] }) {
  type Message = { id: number; at: number; from: string; to: string; text: string; status: string };
  const inbox = useData<{ messages: Message[] }>(path`teams/${run.id}/inbox`, {
    everyMs: run.status === "running" ? 2000 : undefined,
  });
  const action = useAction();
  const [name, setName] = useState("");
  const send = (message: string) =>
    action.send(
      "POST",
      path`teams/${run.id}/${name ? "dm" : "broadcast"}`,
      name ? { name, message } : { message },
    );
  const recipient = names.length > 0 && (
    <Select bare label="To" value={name} onChange={setName}>
      <option value="">To everyone</option>
      {options(names)}
    </Select>
  );
  return (
    <Card title="Messages" aside={recipient}>
      <Loaded from={inbox}>
        {({ messages }) =>
          messages.length === 0 ? (
            <p class="muted">None yet.</p>
          ) : (
            messages.slice(-8).map((message) => (
              <div key={message.id} class="stack tight">
                <div class="row small muted">
                  <span class="grow">
                    {message.from} → {message.to} · {timeOfDay(message.at)}
                  </span>
                  <Status status={message.status} />
                </div>
                <p class="prose">{message.text}</p>
              </div>
            ))
          )
        }
      </Loaded>
      {names.length > 0 && <Composer label="Message" verb="Send" send={send} />}
    </Card>
  );
}

export function Board({ run }: { run: Run }) {
  const action = useAction();
  const stage = `${run.status} ${run.costUsd} ${run.results.map((task) => task.status + task.owner).join()}`;
  const team = useData<{ teammates: Teammate[] }>(path`teams/${run.id}`, { on: stage });
  const open = run.status === "running";
  const names = (team.data?.teammates ?? [])
    .filter(({ status }) => open && status !== "left" && status !== "failed")
    .map(({ name }) => name);
  const tasks = run.results.filter((task) => !task.teammate && !task.cleared);
  const dismiss = (name?: string) => action.send("POST", path`teams/${run.id}/shutdown`, { name });
  const actions = open && (
    <>
      <Opener icon={UserPlus} dialog={(close) => <NewTeammate team={run.id} onClose={close} />}>
        Add a teammate
      </Opener>
      <Button icon={LogOut} onClick={() => dismiss()}>
        Dismiss all
      </Button>
    </>
  );
  return (
    <>
      {open && (
        <div class="row">
          <Opener
            icon={Plus}
            dialog={(close) => <NewTask team={run.id} names={names} onClose={close} />}
          >
            Add a task
          </Opener>
        </div>
      )}
      <div class="board">
        {Object.entries(columns).map(([title, statuses]) => (
          <Column
            key={title}
            title={title}
            team={run.id}
            names={names}
            tasks={tasks.filter((task) => statuses.includes(task.status))}
          />
        ))}
      </div>
      <div class="grid halves">
        <Card title="Teammates" aside={actions}>
          <Loaded from={team}>
            {({ teammates }) =>
              teammates.length === 0 ? (
                <p class="muted">None yet.</p>
              ) : (
                teammates.map((mate) => (
                  <div key={mate.name} class="row">
                    <span class="avatar" aria-hidden="true">
                      {[...mate.name][0]}
                    </span>
                    <Lead
                      title={mate.name}
                      about={
                        mate.error ??
                        joined(
                          mate.backend,
                          mate.model,
                          usd(mate.costUsd),
                          mate.task && `on #${mate.task}`,
                        )
                      }
                    />
                    <Status status={mate.status} />
                    {names.includes(mate.name) && (
                      <Button
                        kind="quiet"
                        icon={LogOut}
                        label={`Dismiss ${mate.name}`}
                        onClick={() => dismiss(mate.name)}
                      />
                    )}
                  </div>
                ))
              )
            }
          </Loaded>
        </Card>
        <Mail run={run} names={names} />
      </div>
    </>
  );
}
