import { BookOpen, Plus, Sparkles } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { path, withQuery } from "../data/api";
import { splitName } from "../data/format";
import { useAction, useData } from "../data/hooks";
import type { Shelved, TextFile } from "../data/types";
import { overlay } from "../shell/commands";
import { Button, Card, Facts } from "../ui/basics";
import { Editor } from "../ui/editor";
import { Field, FormDialog } from "../ui/forms";
import { Markdown } from "../ui/markdown";
import { Empty, Loaded, Page, useTabs } from "../ui/page";
import { Features, RemoveButton, Trash } from "./shelf";

export function useFeatures(): string[] {
  const stories = useData<{ stories: Shelved[] }>("stories").data?.stories ?? [];
  return [...new Set(stories.map((story) => splitName(story.name)[0]))];
}

export function NewStory({ onClose }: { onClose(): void }) {
  const { route } = useLocation();
  const action = useAction("inline");
  const create = async (values: object) => {
    const reply = await action.send<{ name: string }>(
      "POST",
      "stories",
      values,
      "The story is written.",
    );
    if (reply) {
      route(path`/stories/${reply.data.name}?tab=edit`);
    }
    return reply;
  };
  return (
    <FormDialog title="New story" verb="Create" action={action} onSubmit={create} onClose={onClose}>
      <div class="fields">
        <Field
          label="Feature"
          name="feature"
          required
          placeholder="checkout"
          suggestions={useFeatures()}
        />
        <Field label="Ticket or id" name="id" placeholder="Optional" />
      </div>
      <Field
        label="Title"
        name="title"
        help="A ticket brings its own title and description from your tracker."
      />
      <Field label="Description" name="description" type="lines" />
    </FormDialog>
  );
}

export function StoriesPage() {
  const shelf = useData<{ stories: Shelved[] }>("stories");
  const [tab, tabs] = useTabs("tab", { stories: "By feature", trash: "Trash" });
  const create = (
    <Button kind="primary" icon={Plus} onClick={() => (overlay.value = "story")}>
      New story
    </Button>
  );
  const none = (
    <Card>
      <Empty
        icon={BookOpen}
        title="No stories yet"
        about="A story says what is wanted. Write one, or import a ticket."
      >
        <Button href="/tracker">Search the tracker</Button>
      </Empty>
    </Card>
  );
  return (
    <Page title="Stories" about="What is wanted, by feature." actions={create}>
      {tabs}
      {tab === "trash" ? (
        <Trash />
      ) : (
        <Loaded from={shelf}>
          {({ stories }) =>
            stories.length > 0 ? <Features section="stories" items={stories} /> : none
          }
        </Loaded>
      )}
    </Page>
  );
}

interface Story extends TextFile {
  name: string;
  title: string;
  ticket: string;
  plans: string[];
  attachments: string[];
}

export function StoryPage({ name }: { name: string }) {
  const route = path`stories/${name}`;
  const found = useData<Story>(route);
  const [tab, tabs] = useTabs("tab", { read: "Read", edit: "Edit" });
  const actions = found.data && (
    <>
      <RemoveButton
        section="stories"
        name={found.data.name}
        about="It goes to the trash, with its attachments and its plans."
      />
      <Button
        kind="primary"
        icon={Sparkles}
        href={withQuery("/generate", { story: found.data.name })}
      >
        Generate a plan
      </Button>
    </>
  );
  return (
    <Page
      title={found.data?.title || name}
      about={name}
      within={{ title: "Stories", href: "/stories" }}
      actions={actions}
    >
      <Loaded from={found}>
        {(story) => (
          <div class="split">
            <Card>
              {tabs}
              {tab === "read" ? (
                <Markdown text={story.text} />
              ) : (
                <Editor
                  file={story}
                  route={route}
                  label="The story's markdown"
                  reload={found.reload}
                />
              )}
            </Card>
            <Card title="About">
              <Facts
                of={{
                  Feature: splitName(story.name)[0],
                  Ticket: story.ticket || "None",
                  Plans:
                    story.plans.length === 0
                      ? "None yet"
                      : story.plans.map((plan) => (
                          <p key={plan}>
                            <a href={path`/plans/${plan}`}>{splitName(plan)[1]}</a>
                          </p>
                        )),
                  Attachments: story.attachments.join(", ") || "None",
                }}
              />
            </Card>
          </div>
        )}
      </Loaded>
    </Page>
  );
}
