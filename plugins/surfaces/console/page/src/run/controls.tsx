// What the user can do to a whole run, and the questions that it asks.
import { Check, GitMerge, Pause, Play, Square, Undo2, X } from "lucide-preact";
import { useState } from "preact/hooks";
import { path } from "../data/api";
import { usd } from "../data/format";
import { useAction } from "../data/hooks";
import type { Run, Task } from "../data/types";
import { Button, Callout, Prose } from "../ui/basics";
import { Checkbox, Field, FormDialog, Opener } from "../ui/forms";

export function isPausable(task: Task): boolean {
  return (
    !task.teammate &&
    !task.question &&
    ["pending", "blocked", "running", "waiting"].includes(task.status)
  );
}

export function isPaused(task: Task): boolean {
  return task.status === "paused" && !task.question;
}

type Confirmation = Omit<Parameters<typeof FormDialog>[0], "action" | "onSubmit"> & {
  run: Run;
  order: string;
  done?: string;
};

function Confirm({ run, order, done, ...dialog }: Confirmation) {
  const action = useAction("inline");
  return (
    <FormDialog
      {...dialog}
      action={action}
      onSubmit={(values) => action.send("POST", path`runs/${run.id}/${order}`, values, done)}
    />
  );
}

export function CancelButton({ run }: { run: Run }) {
  return (
    <Opener
      icon={Square}
      dialog={(close) => (
        <Confirm
          run={run}
          order="cancel"
          title="Cancel this run?"
          verb="Cancel the run"
          done="Cancelling."
          danger
          onClose={close}
        >
          <p class="muted">Its agents are stopped. Finished work is kept, and you can resume it.</p>
        </Confirm>
      )}
    >
      Cancel
    </Opener>
  );
}

export function ResumeButton({ run }: { run: Run }) {
  return (
    <Opener
      icon={Play}
      dialog={(close) => (
        <Confirm
          run={run}
          order="resume"
          title="Resume this run"
          verb="Resume"
          done="Resumed."
          onClose={close}
        >
          <p class="muted">Completed tasks are not repeated. It has spent {usd(run.costUsd)}.</p>
          <Field
            label="New total budget in dollars"
            name="budget"
            type="number"
            placeholder="As it is"
          />
        </Confirm>
      )}
    >
      Resume
    </Opener>
  );
}

function EditButtons({ run, edits }: { run: Run; edits: NonNullable<Run["edits"]> }) {
  return edits.place === "checkout" ? (
    <Opener
      icon={Undo2}
      dialog={(close) => (
        <Confirm
          run={run}
          order="undo"
          title="Undo this run's edits?"
          verb="Undo the edits"
          danger
          onClose={close}
        >
          <p class="muted">
            They are taken out of your checkout, and yours stay. Landing brings them back.
          </p>
        </Confirm>
      )}
    >
      Undo
    </Opener>
  ) : (
    <Opener
      kind="primary"
      icon={GitMerge}
      dialog={(close) => (
        <Confirm run={run} order="land" title="Land this run" verb="Land the work" onClose={close}>
          <Prose text={edits.text} muted />
          <Checkbox name="squash">As one commit</Checkbox>
          <Checkbox name="pr">
            Push it and open a pull request, in place of changing my checkout
          </Checkbox>
        </Confirm>
      )}
    >
      Land
    </Opener>
  );
}

export function Controls({ run, edits }: { run: Run; edits: Run["edits"] }) {
  const action = useAction();
  const order = (verb: string) => () => action.send("POST", path`runs/${run.id}/${verb}`);
  if (run.status !== "running") {
    return (
      <>
        {run.status !== "completed" && <ResumeButton run={run} />}
        {edits && edits.place !== "none" && <EditButtons run={run} edits={edits} />}
      </>
    );
  }
  return (
    <>
      {run.results.some(isPaused) && (
        <Button icon={Play} onClick={order("unpause")}>
          Unpause
        </Button>
      )}
      {run.results.some(isPausable) && (
        <Button icon={Pause} onClick={order("pause")}>
          Pause
        </Button>
      )}
      <CancelButton run={run} />
    </>
  );
}

function Question({ run, task, question }: { run: string; task: string; question: string }) {
  const action = useAction();
  const [text, setText] = useState("");
  // The question goes with the answer, so that a yes cannot be taken for a later one.
  const answer = (verb: string, done: string) => () =>
    action.send("POST", path`runs/${run}/${verb}`, { task, question, text }, done);
  return (
    <Callout tone="warning" title={`${task} is waiting for you`}>
      <p class="prose question">{question}</p>
      <div class="composer">
        <input
          type="text"
          aria-label={`Remark for ${task}`}
          placeholder="A remark, or what to change"
          value={text}
          onInput={(event) => setText(event.currentTarget.value)}
        />
        <Button
          kind="primary"
          icon={Check}
          busy={action.busy}
          onClick={answer("approve", `Approved ${task}.`)}
        >
          Approve
        </Button>
        <Button icon={X} onClick={answer("deny", `Denied ${task}.`)}>
          Deny
        </Button>
      </div>
    </Callout>
  );
}

export function Questions({ run }: { run: Run }) {
  return (
    <>
      {run.results.map(
        ({ task, question }) =>
          question && (
            <Question key={`${task} ${question}`} run={run.id} task={task} question={question} />
          ),
      )}
    </>
  );
}
