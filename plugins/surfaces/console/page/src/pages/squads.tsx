import { Check, CircleCheck, PenLine, Play, Target } from "lucide-preact";
import { path, withQuery } from "../data/api";
import { ago, counted, joined } from "../data/format";
import { useAction, useData } from "../data/hooks";
import { Badge, Button, Card } from "../ui/basics";
import { BackendOptions, Composer, Field, FormDialog, Opener, Switcher } from "../ui/forms";
import { Command, Empty, Loaded, Page } from "../ui/page";
import { Lead } from "../ui/table";

interface Squad {
  name: string;
  mission: string;
  backend: string;
  agents: string[];
  memoryEntries: number;
  lastActivity: string | null;
}

interface Goal {
  squad: string;
  index: number;
  description: string;
  completed: boolean;
  priority: string;
  progress: string | null;
}

function GoalRow({ goal }: { goal: Goal }) {
  const action = useAction();
  const note = useAction("inline");
  const { description } = goal;
  const route = path`squads/${goal.squad}/goals/${goal.index}`;
  return (
    <li class={goal.completed ? "goal row completed" : "goal row"}>
      {goal.completed ? (
        <CircleCheck aria-label="Completed" />
      ) : (
        <Badge tone={goal.priority === "P0" ? "warning" : "plain"}>{goal.priority}</Badge>
      )}
      <Lead title={goal.description} about={goal.progress ?? ""} />
      {!goal.completed && (
        <>
          <Opener
            kind="quiet"
            icon={PenLine}
            label={`Note progress on goal ${goal.index} of ${goal.squad}`}
            dialog={(close) => (
              <FormDialog
                title={goal.description}
                verb="Save"
                action={note}
                onSubmit={(values) =>
                  note.send("POST", `${route}/progress`, { ...values, description }, "Noted.")
                }
                onClose={close}
              >
                <Field
                  label="Progress"
                  name="text"
                  required
                  initial={goal.progress ?? ""}
                  help="Begin with a percentage to have it counted, as in: 60% the API is done"
                />
              </FormDialog>
            )}
          />
          <Button
            kind="quiet"
            icon={Check}
            label={`Complete goal ${goal.index} of ${goal.squad}`}
            onClick={() => action.send("POST", `${route}/complete`, { description })}
          />
        </>
      )}
    </li>
  );
}

function SquadCard({ squad, goals }: { squad: Squad; goals: Goal[] }) {
  const action = useAction();
  const route = path`squads/${squad.name}`;
  const aside = (
    <>
      <Switcher
        label={`Backend of ${squad.name}`}
        value={squad.backend}
        apply={(value) =>
          value
            ? action.send(
                "PUT",
                `${route}/backend`,
                { value },
                `${squad.name} now runs on ${value}.`,
              )
            : action.send("DELETE", `${route}/backend`)
        }
      >
        <option value="">As configured</option>
        <BackendOptions including={squad.backend} />
      </Switcher>
      <Button icon={Play} href={withQuery("/start", { target: `squad:${squad.name}` })}>
        Run
      </Button>
    </>
  );
  return (
    <Card title={squad.name} aside={aside}>
      <div class="stack tight">
        <p>{squad.mission}</p>
        <p class="muted small">
          {joined(
            squad.agents.join(", "),
            counted(squad.memoryEntries, "memory file"),
            squad.lastActivity && `active ${ago(squad.lastActivity)}`,
          )}
        </p>
      </div>
      <ul>
        {goals.map((goal) => (
          <GoalRow key={`${goal.index} ${goal.description}`} goal={goal} />
        ))}
      </ul>
      <Composer
        label={`A new goal for ${squad.name}`}
        verb="Add"
        send={(text) => action.send("POST", `${route}/goals`, { text })}
      />
    </Card>
  );
}

export function SquadsPage() {
  const list = useData<{ squads: Squad[] }>("squads");
  const goals = Map.groupBy(
    useData<{ goals: Goal[] }>(list.data?.squads.length ? "goals" : null).data?.goals ?? [],
    (goal) => goal.squad,
  );
  return (
    <Page title="Squads" about="Standing teams, each with goals and a memory.">
      <Loaded from={list}>
        {({ squads }) =>
          squads.length === 0 ? (
            <Card>
              <Empty
                icon={Target}
                title="No squads yet"
                about="This writes a first one to `.agents/squads/`."
              >
                <Command line="squads init" />
              </Empty>
            </Card>
          ) : (
            <div class="grid halves">
              {squads.map((squad) => (
                <SquadCard key={squad.name} squad={squad} goals={goals.get(squad.name) ?? []} />
              ))}
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}
