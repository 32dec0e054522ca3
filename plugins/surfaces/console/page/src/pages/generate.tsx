import { BookOpen, ClipboardList, Sparkles } from "lucide-preact";
import { useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { path } from "../data/api";
import { joined } from "../data/format";
import { useAction, useData, useQuery } from "../data/hooks";
import { type Auth, type Config, type Run, type Shelved, settingOf } from "../data/types";
import { LivePlanning } from "../run/planning";
import { overlay } from "../shell/commands";
import { Button, Card } from "../ui/basics";
import { Checkbox, Form, RunFields, Select, type Values } from "../ui/forms";
import { CopyButton, Empty, Loaded, Page, Trouble, useTabs } from "../ui/page";
import { AuthBadge, Billing, NoCredential } from "./auth";
import { PlanningRuns } from "./runs";

function StoryPicker({ stories }: { stories: Shelved[] }) {
  const { query, set } = useQuery();
  const story =
    query.story ?? (stories.find((each) => each.status === "unplanned") ?? stories[0])?.name;
  return (
    <Select
      label="Story"
      name="story"
      required
      value={story}
      onChange={(name) => set({ story: name })}
    >
      {stories.map(({ name, title, status }) => (
        <option key={name} value={name}>
          {joined(name, title, status !== "unplanned" && status)}
        </option>
      ))}
    </Select>
  );
}

function WithModel({ stories, config }: { stories: Shelved[]; config: Config }) {
  const { route } = useLocation();
  const action = useAction("inline");
  const auth = useData<Auth>("auth").data;
  const provider = settingOf(config, "planner.provider");
  const onClaude = provider
    ? provider === "anthropic"
    : /^(claude|$)/.test(settingOf(config, "backend"));
  const mode = onClaude ? auth?.mode : provider && "api-key";
  const start = async (values: Values) => {
    const reply = await action.send<{ id: string }>("POST", "planning", values, "");
    if (reply) {
      route(path`/generate?run=${reply.data.id}`);
    }
  };
  return (
    <Card
      title="Plan with a model"
      aside={mode && <AuthBadge mode={mode} hint={onClaude ? auth?.credentialHint : provider} />}
    >
      <Form onSubmit={start}>
        <StoryPicker stories={stories} />
        <RunFields />
        <div class="row roomy">
          <Checkbox name="noScout">Skip the scout</Checkbox>
          <Checkbox name="strictValidation">Send wrong citations back</Checkbox>
        </div>
        {action.problem?.code === "auth_unavailable" ? (
          <NoCredential message={action.problem.message} />
        ) : (
          <Trouble problem={action.problem} />
        )}
        {mode && (!onClaude || auth?.available) && (
          <Billing subscription={mode === "subscription"} />
        )}
        <div class="row">
          <Button submits kind="primary" icon={Sparkles} busy={action.busy}>
            Generate the plan
          </Button>
        </div>
      </Form>
    </Card>
  );
}

function ByCopy({ stories }: { stories: Shelved[] }) {
  const action = useAction("inline");
  const [composed, setComposed] = useState<{ prompt: string; story: string }>();
  const compose = async (values: Values) =>
    setComposed((await action.send<typeof composed>("POST", "copy-plan-prompt", values, ""))?.data);
  return (
    <>
      <Card title="Plan in your own assistant">
        <Form onSubmit={compose}>
          <StoryPicker stories={stories} />
          <Trouble problem={action.problem} />
          <div class="row">
            <Button submits icon={ClipboardList} busy={action.busy}>
              Compose the prompt
            </Button>
          </div>
        </Form>
      </Card>
      {composed && (
        <Card
          title={`The prompt for ${composed.story}`}
          aside={<CopyButton text={composed.prompt}>Copy full prompt</CopyButton>}
        >
          <ol class="instructions">
            <li>Copy the prompt.</li>
            <li>Paste it into an assistant that is open on this project.</li>
            <li>
              It saves the plan where the prompt says, and you find it under{" "}
              <a href="/plans">Plans</a>.
            </li>
          </ol>
          <textarea class="editor" aria-label="The prompt" readOnly value={composed.prompt} />
        </Card>
      )}
    </>
  );
}

function Chooser({ stories, config }: { stories: Shelved[]; config: Config }) {
  const copies =
    settingOf(config, "planner.mode") === "copy" ||
    settingOf(config, "planner.enabled") === "false";
  const labels = { model: "With a model", copy: "Copy mode" };
  const [mode, tabs] = useTabs<keyof typeof labels>(
    "mode",
    copies ? { copy: labels.copy, model: labels.model } : labels,
  );
  return stories.length === 0 ? (
    <Card>
      <Empty
        icon={BookOpen}
        title="There is no story to plan"
        about="Write one, or import a ticket from your tracker."
      >
        <Button kind="primary" onClick={() => (overlay.value = "story")}>
          New story
        </Button>
      </Empty>
    </Card>
  ) : (
    <>
      {tabs}
      {mode === "copy" ? (
        <ByCopy stories={stories} />
      ) : (
        <WithModel stories={stories} config={config} />
      )}
    </>
  );
}

export function GeneratePage() {
  const id = useQuery().query.run;
  const run = useData<Run>(id ? path`runs/${id}` : null);
  const shelf = useData<{ stories: Shelved[] }>("stories");
  const config = useData<Config>("config");
  return (
    <Page
      title="Generate a plan"
      about="A scout finds the files, a drafter writes the plan, and its citations are checked."
      actions={id && <Button href="/generate">Plan another</Button>}
    >
      {id ? (
        <Loaded from={run}>{(data) => <LivePlanning key={data.id} first={data} />}</Loaded>
      ) : (
        <>
          <Loaded from={shelf}>
            {({ stories }) => (
              <Loaded from={config}>{(data) => <Chooser stories={stories} config={data} />}</Loaded>
            )}
          </Loaded>
          <Card title="Latest planning runs" flush>
            <PlanningRuns limit={5} />
          </Card>
        </>
      )}
    </Page>
  );
}
