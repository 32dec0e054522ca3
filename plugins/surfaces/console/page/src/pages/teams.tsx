import { SquareKanban, UserPlus } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { path } from "../data/api";
import { ago, joined, usd } from "../data/format";
import { useData } from "../data/hooks";
import type { RunSummary } from "../data/types";
import { NewTeammate } from "../run/board";
import { Button, Card, Status } from "../ui/basics";
import { Opener } from "../ui/forms";
import { Empty, Loaded, Page } from "../ui/page";
import { Lead, Table } from "../ui/table";

export function TeamsPage() {
  const { route } = useLocation();
  const list = useData<{ teams: (RunSummary & { goal: string })[] }>("teams");
  const actions = (
    <>
      <Button href="/start?kind=swarm">New swarm</Button>
      <Opener
        kind="primary"
        icon={UserPlus}
        dialog={(close) => (
          <NewTeammate onClose={close} onJoined={(id) => route(path`/runs/${id}`)} />
        )}
      >
        Add a teammate
      </Opener>
    </>
  );
  return (
    <Page
      title="Teams"
      about="Teammates take tasks from a board, which you steer as they go."
      actions={actions}
    >
      <Card flush>
        <Loaded from={list}>
          {({ teams }) =>
            teams.length === 0 ? (
              <Empty
                icon={SquareKanban}
                title="No teams yet"
                about="The first teammate starts one. An idle teammate costs nothing."
              />
            ) : (
              <Table
                label="Teams"
                rows={teams}
                keyOf={(team) => team.id}
                columns={[
                  {
                    title: "Team",
                    class: "main",
                    cell: (team) => (
                      <Lead
                        href={path`/runs/${team.id}`}
                        title={team.goal || "Team"}
                        about={joined(team.target, team.id)}
                      />
                    ),
                  },
                  { title: "Status", cell: (team) => <Status status={team.status} /> },
                  {
                    title: "Cost",
                    class: "number minor",
                    cell: (team) => `${usd(team.costUsd)} of ${usd(team.budgetUsd)}`,
                  },
                  {
                    title: "Started",
                    class: "number minor muted",
                    cell: (team) => ago(team.startedAt),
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
