// Claude's login, as Generate, Config and Secrets show it. The console never performs it.
import { RotateCw } from "lucide-preact";
import { useState } from "preact/hooks";
import { joined, sentence } from "../data/format";
import { useAction, useData } from "../data/hooks";
import type { Auth } from "../data/types";
import { Badge, Button, Callout, Card, Prose } from "../ui/basics";
import { Command, Loaded } from "../ui/page";

export const loginCommand = "squads auth login";

export function AuthBadge({ mode, hint }: { mode: string; hint?: string }) {
  const names: Record<string, string> = { subscription: "Subscription", "api-key": "API key" };
  return (
    <Badge tone={mode in names ? "info" : "warning"} title={hint}>
      {names[mode] ?? "No credential"}
    </Badge>
  );
}

export function Billing({ subscription }: { subscription: boolean }) {
  return subscription ? (
    <Callout tone="info" title="Runs on your Claude subscription">
      <p>
        There is no bill for tokens, but they count toward the same limits as Claude and Claude
        Code.
      </p>
    </Callout>
  ) : (
    <Callout tone="info" title="Billed by the token">
      <p>Your provider charges for each token. The run stops at its budget.</p>
    </Callout>
  );
}

export function NoCredential({ message }: { message: string }) {
  return (
    <Callout tone="danger" title="No Claude credential available">
      <Prose text={sentence(message)} />
      <Command line={loginCommand} />
      <a href="/config?group=planner">Change the mode in Config</a>
    </Callout>
  );
}

interface Probe {
  login: "signed-in" | "signed-out" | "unverified" | "not-asked";
  detail: string;
  account: { email?: string; orgName?: string; subscriptionType?: string; apiKeySource?: string };
}

function Standing({ auth, probe }: { auth: Auth; probe?: Probe }) {
  if (probe?.login === "unverified") {
    return (
      <div class="row">
        <Badge tone="warning">Could not verify</Badge>
        <Prose text={sentence(probe.detail.replace(/^could not verify: /, ""))} muted />
      </div>
    );
  }
  if (probe ? probe.login === "signed-in" : auth.hasLogin) {
    const { email, orgName, subscriptionType, apiKeySource } = probe?.account ?? {};
    return (
      <div class="row">
        <Badge tone="good">Signed in</Badge>
        <Prose
          text={
            joined(email, orgName, subscriptionType, apiKeySource) || sentence(auth.credentialHint)
          }
          muted
        />
      </div>
    );
  }
  return (
    <>
      <div class="row">
        <Badge>Not signed in</Badge>
        <p class="muted">To use a Claude subscription, sign in from a terminal.</p>
      </div>
      <Command line={loginCommand} />
    </>
  );
}

export function AccountCard({ tokens }: { tokens: { masked: string; source: string }[] }) {
  const auth = useData<Auth>("auth");
  const action = useAction();
  const [probe, setProbe] = useState<Probe>();
  const check = async () =>
    setProbe((await action.send<Probe>("POST", "auth/check", undefined, ""))?.data);
  const remove = async () => (await action.send("DELETE", "auth")) && setProbe(undefined);
  const variable = "CLAUDE_CODE_OAUTH_TOKEN";
  const stored = tokens.find(({ source }) => !source.includes(variable));
  const usesKey = auth.data?.mode === "api-key";
  return (
    <Card
      title="Claude account"
      aside={
        !usesKey && (
          <Button icon={RotateCw} busy={action.busy} onClick={check}>
            Check again
          </Button>
        )
      }
    >
      <Loaded from={auth}>
        {(data) =>
          usesKey ? (
            <p class="muted">
              Using an API key. To use a subscription, change the mode in{" "}
              <a href="/config?group=planner">Config</a>.
            </p>
          ) : (
            <Standing auth={data} probe={probe} />
          )
        }
      </Loaded>
      {stored && (
        <div class="row">
          <span>Stored token</span>
          <code class="grow">{stored.masked}</code>
          <Button onClick={remove}>Remove</Button>
        </div>
      )}
      {tokens.some(({ source }) => source.includes(variable)) && (
        <Prose muted text={`\`${variable}\` is set, and wins over a stored token.`} />
      )}
    </Card>
  );
}
