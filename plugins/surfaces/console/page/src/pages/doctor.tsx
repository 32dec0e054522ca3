import { RotateCw, Wrench } from "lucide-preact";
import { counted, sentence } from "../data/format";
import { useAction, useData } from "../data/hooks";
import { Badge, Button, Card, Prose, Stat } from "../ui/basics";
import { Loaded, Page } from "../ui/page";

interface Check {
  name: string;
  status: "ok" | "warning" | "error";
  detail: string;
  hint: string;
  fixable: boolean;
  fixed: boolean;
}

const marks = {
  error: { word: "FAIL", tone: "danger", label: "Failing" },
  warning: { word: "WARN", tone: "warning", label: "Warnings" },
  ok: { word: "PASS", tone: "good", label: "Passing" },
} as const;

function CheckRow({ check }: { check: Check }) {
  const { word, tone } = marks[check.status];
  return (
    <details class="check" open={check.status === "error"}>
      <summary>
        <Badge tone={tone}>{word}</Badge>
        <strong>{check.name}</strong>
        <span class="muted clip grow">{check.detail.replaceAll("`", "")}</span>
        {check.fixable && <Badge tone="info">fixable</Badge>}
      </summary>
      <div class="stack tight">
        <Prose text={sentence(check.detail)} />
        {check.hint && <Prose text={check.hint} muted />}
      </div>
    </details>
  );
}

export function DoctorPage() {
  const found = useData<{ checks: Check[] }>("doctor", { on: 0 });
  const action = useAction();
  const fixable = found.data?.checks.filter((check) => check.fixable).length ?? 0;
  const fix = async () =>
    (await action.send("POST", "doctor/fix", { offline: true }, "")) && found.reload();
  const actions = (
    <>
      <Button icon={RotateCw} busy={found.loading} onClick={found.reload}>
        Check again
      </Button>
      {fixable > 0 && (
        <Button kind="primary" icon={Wrench} busy={action.busy} onClick={fix}>
          Apply {counted(fixable, "fix", "fixes")}
        </Button>
      )}
    </>
  );
  return (
    <Page
      title="Doctor"
      about="Checks this machine and this project. A fix never loses anything."
      actions={actions}
    >
      <Loaded from={found}>
        {({ checks }) => {
          const sorted = Object.entries(marks).map(([status, { label }]) => ({
            label,
            checks: checks.filter((check) => check.status === status),
          }));
          return (
            <>
              <div class="card figures">
                {sorted.map((group) => (
                  <Stat key={group.label} label={group.label} value={group.checks.length} />
                ))}
              </div>
              <Card flush>
                {sorted
                  .flatMap((group) => group.checks)
                  .map((check) => (
                    <CheckRow key={check.name + check.detail} check={check} />
                  ))}
              </Card>
            </>
          );
        }}
      </Loaded>
    </Page>
  );
}
