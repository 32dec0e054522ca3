import { Download, ExternalLink, Search, SearchX, Ticket as TicketIcon } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { path, withQuery } from "../data/api";
import { joined } from "../data/format";
import { useAction, useData, useQuery } from "../data/hooks";
import type { Shelved } from "../data/types";
import { Badge, Button, Card } from "../ui/basics";
import { Checkbox, Field, Form, FormDialog, Opener, SearchBox } from "../ui/forms";
import { Markdown } from "../ui/markdown";
import { Empty, Loaded, Page } from "../ui/page";
import { Lead, Table } from "../ui/table";
import { useFeatures } from "./stories";

interface Ticket {
  id: string;
  title: string;
  status: string;
  url: string;
  open?: boolean;
  type?: string;
  assignee?: string;
  labels?: string[];
}

function Import({ ticket, onClose }: { ticket: Ticket; onClose(): void }) {
  const { route } = useLocation();
  const action = useAction("inline");
  const whole = useData<{ description?: string }>(withQuery("tracker/ticket", { id: ticket.id }), {
    on: 0,
  });
  const submit = async (values: object) => {
    const reply = await action.send<{ name: string }>(
      "POST",
      "tracker/import",
      { ...values, id: ticket.id },
      `Imported ${ticket.id}.`,
    );
    if (reply) {
      route(path`/stories/${reply.data.name}`);
    }
    return reply;
  };
  return (
    <FormDialog
      title={`${ticket.id}: ${ticket.title}`}
      verb="Import as a story"
      action={action}
      onSubmit={submit}
      onClose={onClose}
    >
      <Field label="Feature" name="feature" placeholder="tickets" suggestions={useFeatures()} />
      <Checkbox name="noAttachments">Leave out its attachments</Checkbox>
      <div class="quoted">
        <Loaded from={whole}>
          {({ description }) => <Markdown text={description || "It has no description."} />}
        </Loaded>
      </div>
    </FormDialog>
  );
}

function Results({ words }: { words?: string }) {
  const found = useData<{ issues: Ticket[] }>(withQuery("tracker/search", { query: words }), {
    on: 0,
  });
  const stories = useData<{ stories: Shelved[] }>("stories").data?.stories ?? [];
  const actions = (ticket: Ticket) => {
    const story = stories.find((each) => each.ticket === ticket.id);
    return (
      <div class="row">
        {story ? (
          <Button kind="quiet" href={path`/stories/${story.name}`}>
            Open its story
          </Button>
        ) : (
          <Opener
            icon={Download}
            label={`Import ${ticket.id}`}
            dialog={(close) => <Import ticket={ticket} onClose={close} />}
          >
            Import
          </Opener>
        )}
        {/^https?:\/\//.test(ticket.url) && (
          <a
            class="button quiet square"
            href={ticket.url}
            target="_blank"
            rel="noopener noreferrer"
            aria-label={`Open ${ticket.id} in the tracker`}
          >
            <ExternalLink aria-hidden />
          </a>
        )}
      </div>
    );
  };
  return (
    <Loaded from={found}>
      {({ issues }) =>
        issues.length === 0 ? (
          <Empty icon={SearchX} title="No ticket matches" />
        ) : (
          <Table
            label="Tickets"
            rows={issues}
            keyOf={(ticket) => ticket.id}
            columns={[
              {
                title: "Ticket",
                class: "main",
                cell: (ticket) => (
                  <Lead
                    title={ticket.title}
                    about={joined(
                      ticket.id,
                      ticket.type,
                      ticket.assignee,
                      ticket.labels?.join(", "),
                    )}
                  />
                ),
              },
              {
                title: "Status",
                class: "minor",
                cell: (ticket) => (
                  <Badge tone={ticket.open === false ? "plain" : "info"}>{ticket.status}</Badge>
                ),
              },
              { title: "Actions", class: "actions", cell: actions },
            ]}
          />
        )
      }
    </Loaded>
  );
}

export function TrackerPage() {
  const { query, set } = useQuery();
  const configured = useData<{ tracker: string }>("tracker");
  const tracker = configured.data?.tracker;
  return (
    <Page
      title="Tracker"
      about="Find a ticket, and import it as a story."
      badge={tracker && <Badge>{tracker}</Badge>}
    >
      <Loaded from={configured}>
        {() =>
          tracker ? (
            <>
              <Form
                class="composer"
                onSubmit={(values) => set({ query: String(values.query ?? "") })}
              >
                <SearchBox label="Words, or a ticket's id" value={query.query} />
                <Button submits icon={Search}>
                  Search
                </Button>
              </Form>
              <Card flush>
                <Results words={query.query} />
              </Card>
            </>
          ) : (
            <Card>
              <Empty
                icon={TicketIcon}
                title="This project has no tracker"
                about="Choose Jira, Azure DevOps or GitHub in Config, and store its token in Secrets."
              >
                <Button kind="primary" href="/config?group=tracker">
                  Choose a tracker
                </Button>
              </Empty>
            </Card>
          )
        }
      </Loaded>
    </Page>
  );
}
