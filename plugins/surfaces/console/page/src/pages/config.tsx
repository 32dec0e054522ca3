import { withQuery } from "../data/api";
import { sentence } from "../data/format";
import { useAction, useData, useKept, useQuery } from "../data/hooks";
import type { Auth, Config, Setting, TextFile } from "../data/types";
import { Badge, Button, Callout, Card, Prose } from "../ui/basics";
import { Editor } from "../ui/editor";
import { Form, options, Select } from "../ui/forms";
import { Command, Loaded, Page, Trouble, useTabs } from "../ui/page";
import { loginCommand } from "./auth";

type ConfigFile = TextFile & { problems: { message: string; hint: string }[] };
type Entry = Config["schema"][number];

const groups = {
  general: "General",
  planner: "Planner",
  tracker: "Tracker",
  pullRequests: "Pull requests",
  team: "Teams",
  sandbox: "Sandbox",
};
const authKey = "planner.auth.anthropic";

function groupOf(key: string): string {
  const [first = ""] = key.split(".");
  return first in groups ? first : "general";
}

function typed(value: unknown): string {
  return Array.isArray(value) ? value.join(",") : String(value ?? "");
}

interface RowProps {
  entry: Entry;
  setting?: Setting;
  /** What the file being edited has, or what has been typed over it. */
  value: string;
  changed: boolean;
  onChange(value: string): void;
}

function SettingRow({ entry, setting, value, changed, onChange }: RowProps) {
  const choices = entry.type === "flag" ? ["true", "false"] : entry.choices;
  const inherited = setting && !["default", "unset"].includes(setting.source) && !value && !changed;
  const usual = typed(inherited ? setting.value : entry.fallback);
  const field = {
    id: entry.key,
    value,
    "aria-describedby": `${entry.key}-help`,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) =>
      onChange(currentTarget.value),
  };
  return (
    <div class="setting">
      <div class="grow">
        <div class="row">
          <label for={entry.key}>{entry.key === authKey ? "Authentication" : entry.key}</label>
          {changed && <Badge tone="warning">changed</Badge>}
          {inherited && <Badge>from {setting.from}</Badge>}
          {setting?.note && <Badge tone="warning">{setting.note}</Badge>}
        </div>
        <div id={`${entry.key}-help`} class="small">
          <Prose text={entry.help} muted />
        </div>
      </div>
      {choices.length > 0 ? (
        <select {...field}>
          <option value="">{usual ? `Not set (${usual})` : "Not set"}</option>
          {options([...new Set([...choices, value])].filter(Boolean))}
        </select>
      ) : (
        <input {...field} type="text" placeholder={usual} autocomplete="off" spellcheck={false} />
      )}
    </div>
  );
}

function AuthCallouts({ mode, clash }: { mode: string; clash?: "warning" | "danger" }) {
  const auth = useData<Auth>("auth").data;
  if (mode !== "subscription") {
    return null;
  }
  if (clash) {
    return (
      <Callout tone={clash} title="Subscription auth cannot use this runtime">
        <p>
          Plans would be drafted with another provider's API key. A subscription pays only for runs
          on Claude Code; to have it pay for your other runs, set this in your own file.
        </p>
      </Callout>
    );
  }
  return auth?.hasLogin === false ? (
    <Callout tone="warning" title="No Claude login detected">
      <p>You can save this, but the next run fails until you sign in.</p>
      <Command line={loginCommand} />
    </Callout>
  ) : null;
}

function Settings({ config, file, user }: { config: Config; file: ConfigFile; user: boolean }) {
  const action = useAction("inline");
  const [edit, setEdit] = useKept<{ values: Record<string, string>; revision: string }>(
    `form ${file.path}`,
  );
  const [group, tabs] = useTabs("group", groups);
  const settings = new Map(config.settings.map((setting) => [setting.key, setting]));
  const stored = (key: string) =>
    typed(
      settings.get(key)?.source === (user ? "user" : "project") ? settings.get(key)?.value : "",
    );
  const inForce = (key: string) => edit?.values[key] || typed(settings.get(key)?.value);
  const changes = Object.entries(edit?.values ?? {}).filter(
    ([key, value]) => value !== stored(key),
  );
  const shown = config.schema.filter(
    ({ key, help, userOnly }) =>
      groupOf(key) === group &&
      !key.includes("*") &&
      !help.startsWith("Kept for") &&
      (user || !userOnly),
  );

  const clashes =
    inForce(authKey) === "subscription" && !["", "anthropic"].includes(inForce("planner.provider"));
  const barred = clashes && !user && changes.some(([key]) => key === authKey);

  // A key at a time, each on the revision that the last left, so that a refusal names its key.
  const save = async () => {
    let revision = edit?.revision ?? file.revision;
    for (const [at, [key, value]] of changes.entries()) {
      const request = value.trim() ? { key, value, user, revision } : { key, user, revision };
      const reply = await action.send<{ revision: string }>(
        value.trim() ? "PUT" : "DELETE",
        "config",
        request,
        at === changes.length - 1 ? "Saved." : "",
      );
      if (!reply) {
        return;
      }
      revision = reply.data.revision;
      setEdit(
        at === changes.length - 1
          ? null
          : { values: Object.fromEntries(changes.slice(at + 1)), revision },
      );
    }
  };
  return (
    <Form onSubmit={() => barred || save()}>
      {tabs}
      <div>
        {shown.map((entry) => (
          <div key={entry.key} class="setting-block">
            <SettingRow
              entry={entry}
              setting={settings.get(entry.key)}
              value={edit?.values[entry.key] ?? stored(entry.key)}
              changed={changes.some(([key]) => key === entry.key)}
              onChange={(value) =>
                setEdit({
                  values: { ...edit?.values, [entry.key]: value },
                  revision: edit?.revision ?? file.revision,
                })
              }
            />
            {entry.key === authKey && (
              <AuthCallouts
                mode={inForce(authKey)}
                clash={barred ? "danger" : clashes ? "warning" : undefined}
              />
            )}
          </div>
        ))}
      </div>
      <div class="savebar stack tight">
        {edit && (
          <Trouble problem={action.problem}>
            {action.problem?.code === "conflict" && (
              <div class="row">
                <Button onClick={() => setEdit({ ...edit, revision: file.revision })}>
                  Keep my changes, over the file as it is now
                </Button>
              </div>
            )}
          </Trouble>
        )}
        <div class="row">
          <Button
            submits
            kind="primary"
            disabled={changes.length === 0 || barred}
            busy={action.busy}
          >
            Save
          </Button>
          <Button disabled={!edit} onClick={() => setEdit(null)}>
            Discard
          </Button>
          <span class="muted small clip grow">{changes.map(([key]) => key).join(", ")}</span>
        </div>
      </div>
    </Form>
  );
}

export function ConfigPage() {
  const { query, set } = useQuery();
  const user = query.file === "user";
  const route = withQuery("config/text", { user });
  const file = useData<ConfigFile>(route);
  const [view, tabs] = useTabs("view", { form: "Form", yaml: "YAML" });
  const config = useData<Config>(view === "form" ? withQuery("config", { user }) : null);
  const whose = (
    <Select
      bare
      label="Which file"
      value={user ? "user" : ""}
      onChange={(value) => set({ file: value })}
    >
      <option value="">This project's</option>
      <option value="user">Yours, for all projects</option>
    </Select>
  );
  return (
    <Page
      title="Config"
      about={file.data?.path}
      actions={
        <>
          <div class="pills">{tabs}</div>
          {whose}
        </>
      }
    >
      <Loaded from={file}>
        {(data) => (
          <>
            {data.problems.map(({ message, hint }) => (
              <Callout key={message} tone="warning" title={sentence(message)}>
                {hint && <Prose text={hint} />}
              </Callout>
            ))}
            <Card key={data.path}>
              {view === "yaml" ? (
                <Editor file={data} route={route} label="The config's YAML" reload={file.reload} />
              ) : (
                <Loaded from={config}>
                  {(all) => <Settings config={all} file={data} user={user} />}
                </Loaded>
              )}
            </Card>
          </>
        )}
      </Loaded>
    </Page>
  );
}
