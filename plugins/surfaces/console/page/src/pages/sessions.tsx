import { Radio } from "lucide-preact";
import { path } from "../data/api";
import { ago, duration, joined, missing } from "../data/format";
import { useData } from "../data/hooks";
import type { Meta } from "../data/types";
import { Badge, Card, Stat } from "../ui/basics";
import { Empty, Loaded, Page } from "../ui/page";
import { Lead, Table } from "../ui/table";

interface Session {
  tool: string;
  pid: number;
  cwd: string | null;
  project: string | null;
  squad: string | null;
  startedAt: string;
  run: string | null;
  task: string | null;
}

interface History {
  stats: { totalSessions: number; avgDurationMs: number; peakConcurrent: number };
}

export function SessionsPage() {
  const live = useData<{ sessions: Session[] }>("sessions", { everyMs: 3000 });
  const root = useData<Meta>("meta", { on: 0 }).data?.root;
  const stats = useData<History>("sessions/history?days=7").data?.stats;
  return (
    <Page
      title="Sessions"
      about="The assistants that are running on this machine, whoever started them."
    >
      <div class="card figures">
        <Stat label="Running now" value={live.data?.sessions.length ?? missing} />
        <Stat label="Registered in the last 7 days" value={stats?.totalSessions ?? missing} />
        <Stat
          label="Average length"
          value={stats?.totalSessions ? duration(stats.avgDurationMs) : missing}
        />
        <Stat label="Most at once" value={stats?.peakConcurrent ?? missing} />
      </div>
      <Card flush>
        <Loaded from={live}>
          {({ sessions }) =>
            sessions.length === 0 ? (
              <Empty
                icon={Radio}
                title="No assistant is running"
                about="Claude Code, Codex, Gemini and others show here as soon as they start."
              />
            ) : (
              <Table
                label="Sessions"
                rows={sessions}
                keyOf={(session) => String(session.pid)}
                columns={[
                  {
                    title: "Assistant",
                    class: "main",
                    cell: ({ tool, task, run, cwd, project }) => (
                      <Lead
                        href={
                          run && project === root
                            ? path`/runs/${run}?task=${task ?? ""}`
                            : undefined
                        }
                        title={joined(tool, task)}
                        about={cwd ?? ""}
                      />
                    ),
                  },
                  {
                    title: "Started by",
                    cell: ({ run }) => (
                      <Badge tone={run ? "info" : "plain"}>{run ? "a run" : "you"}</Badge>
                    ),
                  },
                  { title: "Squad", class: "minor", cell: ({ squad }) => squad || missing },
                  { title: "Process", class: "number minor muted", cell: ({ pid }) => pid },
                  {
                    title: "Started",
                    class: "number muted",
                    cell: ({ startedAt }) => ago(startedAt),
                  },
                ]}
              />
            )
          }
        </Loaded>
      </Card>
    </Page>
  );
}
