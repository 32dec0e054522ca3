import { PlugZap, Trash2 } from "lucide-preact";
import { useState } from "preact/hooks";
import { path } from "../data/api";
import { joined, sentence } from "../data/format";
import { useAction, useData } from "../data/hooks";
import type { Auth } from "../data/types";
import { Badge, Button, Callout, Card, Prose } from "../ui/basics";
import { Field, FormDialog, Opener } from "../ui/forms";
import { Loaded, Page } from "../ui/page";
import { Lead } from "../ui/table";
import { AccountCard } from "./auth";

interface Secret {
  service: string;
  origin: string;
  masked: string;
  source: string;
  user: string;
  inUse: boolean;
}

interface Verdict {
  status: "works" | "failed" | "untested";
  detail: string;
  hint: string;
}

const groups = {
  "Planner keys": { anthropic: "Anthropic", openai: "OpenAI", google: "Google" },
  Trackers: { jira: "Jira", azure: "Azure DevOps", github: "GitHub" },
};

function Store({ service, title, onClose }: { service: string; title: string; onClose(): void }) {
  const action = useAction("inline");
  const jira = service === "jira";
  return (
    <FormDialog
      title={`Store a secret for ${title}`}
      verb="Store"
      action={action}
      onSubmit={(values) => action.send("PUT", path`secrets/${service}`, values)}
      onClose={onClose}
    >
      <Field
        label="Key or token"
        name="secret"
        type="password"
        required
        help="It is kept outside the project, and never shown again."
      />
      <div class="fields">
        <Field
          label="Server"
          name="host"
          placeholder={jira ? "acme.atlassian.net" : "The public one"}
          help="It is sent to no other."
        />
        {jira && <Field label="Email" name="user" help="For Jira Cloud." />}
      </div>
    </FormDialog>
  );
}

function Held({ secret }: { secret: Secret }) {
  const action = useAction();
  const removal = useAction("inline");
  const [verdict, setVerdict] = useState<Verdict>();
  const { service, origin: host } = secret;
  const test = async () =>
    setVerdict(
      (
        await action.send<{ results: Verdict[] }>(
          "POST",
          path`secrets/test/${service}`,
          { host },
          "",
        )
      )?.data.results[0],
    );
  return (
    <>
      <div class="row held">
        <code>{secret.masked}</code>
        <span class="muted small clip grow">{joined(host, secret.user, secret.source)}</span>
        {secret.inUse ? (
          <Button icon={PlugZap} busy={action.busy} onClick={test}>
            Test connection
          </Button>
        ) : (
          <Badge>not in use</Badge>
        )}
        {secret.source.endsWith(".yaml") && (
          <Opener
            kind="quiet"
            icon={Trash2}
            label={`Remove the ${service} secret for ${host}`}
            dialog={(close) => (
              <FormDialog
                title={`Remove the secret for ${host}?`}
                verb="Remove it"
                danger
                action={removal}
                onSubmit={() => removal.send("DELETE", path`secrets/${service}`, { host })}
                onClose={close}
              >
                <p class="muted">It cannot be brought back.</p>
              </FormDialog>
            )}
          />
        )}
      </div>
      {verdict && (
        <Callout
          tone={({ works: "good", failed: "danger", untested: "plain" } as const)[verdict.status]}
          title={
            verdict.status === "works"
              ? "It works"
              : verdict.status === "failed"
                ? "It does not work"
                : "It was not tested"
          }
        >
          <Prose text={`${sentence(verdict.detail)} ${verdict.hint}`} />
        </Callout>
      )}
    </>
  );
}

function Service({
  service,
  title,
  secrets,
  spare,
}: {
  service: string;
  title: string;
  secrets: Secret[];
  spare: boolean;
}) {
  return (
    <div class={spare ? "service stack tight spare" : "service stack tight"}>
      <div class="row">
        <Lead
          title={title}
          about={joined(
            secrets.length === 0 && "Not set",
            spare && "Your subscription is in use, so this is only a fallback",
          )}
        />
        <Opener
          label={`Set the secret for ${title}`}
          dialog={(close) => <Store service={service} title={title} onClose={close} />}
        >
          Set
        </Opener>
      </div>
      {secrets.map((secret) => (
        <Held key={secret.origin + secret.source + secret.masked} secret={secret} />
      ))}
    </div>
  );
}

export function SecretsPage() {
  const list = useData<{ secrets: Secret[]; services: string[] }>("secrets");
  const subscribed = useData<Auth>("auth").data?.mode === "subscription";
  return (
    <Page
      title="Secrets"
      about="Keys and tokens stay on this machine. The page sees only how each ends."
    >
      <Loaded from={list}>
        {({ secrets, services }) => {
          const of = (service: string) => secrets.filter((secret) => secret.service === service);
          const known = ["claude", ...Object.values(groups).flatMap(Object.keys)];
          const others = [
            ...new Set([...services, ...secrets.map((secret) => secret.service)]),
          ].filter((service) => !known.includes(service));
          const all = {
            ...groups,
            Others: Object.fromEntries(others.map((service) => [service, sentence(service)])),
          };
          return (
            <>
              <AccountCard tokens={of("claude")} />
              <div class="grid halves">
                {Object.entries(all).map(([heading, members]) => (
                  <Card key={heading} title={heading} flush>
                    {Object.entries(members).map(([service, title]) => (
                      <Service
                        key={service}
                        service={service}
                        title={title}
                        secrets={of(service)}
                        spare={subscribed && service === "anthropic"}
                      />
                    ))}
                  </Card>
                ))}
              </div>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
