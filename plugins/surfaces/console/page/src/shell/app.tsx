import { Compass, KeyRound } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useErrorBoundary, useRef } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { asProblem, keepToken, token } from "../data/api";
import { useData } from "../data/hooks";
import type { Meta } from "../data/types";
import { ConfigPage } from "../pages/config";
import { CostPage } from "../pages/cost";
import { Dashboard } from "../pages/dashboard";
import { DoctorPage } from "../pages/doctor";
import { GeneratePage } from "../pages/generate";
import { MemoryPage } from "../pages/memory";
import { ComparePage, PlanPage, PlansPage } from "../pages/plans";
import { RunPage } from "../pages/run";
import { RunsPage } from "../pages/runs";
import { SecretsPage } from "../pages/secrets";
import { SessionsPage } from "../pages/sessions";
import { SquadsPage } from "../pages/squads";
import { StartPage } from "../pages/start";
import { NewStory, StoriesPage, StoryPage } from "../pages/stories";
import { TeamsPage } from "../pages/teams";
import { TrackerPage } from "../pages/tracker";
import { Button, type Parent } from "../ui/basics";
import { Field, Form } from "../ui/forms";
import { Empty, Page, Trouble } from "../ui/page";
import { Toasts } from "../ui/toasts";
import { Sidebar, TopBar } from "./bars";
import { listenForKeys, overlay } from "./commands";
import { Palette, Shortcuts } from "./palette";

/** By a path's first segment. Each gets the rest of the path, which may be empty. */
const sections = new Map<string, (rest: string) => ComponentChildren>(
  Object.entries({
    "": () => <Dashboard />,
    start: () => <StartPage />,
    runs: (id: string) => (id ? <RunPage id={id} /> : <RunsPage />),
    teams: () => <TeamsPage />,
    squads: () => <SquadsPage />,
    tracker: () => <TrackerPage />,
    stories: (name: string) => (name ? <StoryPage name={name} /> : <StoriesPage />),
    generate: () => <GeneratePage />,
    plans: (name: string) =>
      name.endsWith("/diff") ? (
        <ComparePage feature={name.slice(0, -"/diff".length)} />
      ) : name ? (
        <PlanPage name={name} />
      ) : (
        <PlansPage />
      ),
    memory: () => <MemoryPage />,
    sessions: () => <SessionsPage />,
    cost: () => <CostPage />,
    config: () => <ConfigPage />,
    secrets: () => <SecretsPage />,
    doctor: () => <DoctorPage />,
  }),
);

function View({ path }: { path: string }) {
  const [, section = "", ...rest] = path.split("/").map(decodeURIComponent);
  return (
    <>
      {sections.get(section)?.(rest.join("/")) ?? (
        <Page title="Not found">
          <Empty icon={Compass} title="There is no such page">
            <Button href="/">Go to the dashboard</Button>
          </Empty>
        </Page>
      )}
    </>
  );
}

function Guarded({ children }: Parent) {
  const [error] = useErrorBoundary((thrown) => console.error(thrown));
  return error ? (
    <Page title="This page could not be shown">
      <Trouble problem={asProblem(error)} />
    </Page>
  ) : (
    children
  );
}

function Shell() {
  const { path, route } = useLocation();
  const meta = useData<Meta>("meta", { on: 0 }).data;
  const main = useRef<HTMLElement>(null);
  const shown = useRef(path);
  useEffect(() => listenForKeys(route), [route]);
  useEffect(() => {
    if (shown.current !== path) {
      shown.current = path;
      main.current?.focus({ preventScroll: true });
      scrollTo(0, 0);
    }
  }, [path]);
  const Overlay =
    overlay.value && { palette: Palette, help: Shortcuts, story: NewStory }[overlay.value];
  return (
    <div class="shell">
      <button type="button" class="skip button" onClick={() => main.current?.focus()}>
        Skip to the content
      </button>
      <Sidebar meta={meta} />
      <TopBar meta={meta} />
      <main ref={main} tabIndex={-1}>
        <Guarded key={path}>
          <View path={path} />
        </Guarded>
      </main>
      {Overlay && <Overlay onClose={() => (overlay.value = null)} />}
      <Toasts />
    </div>
  );
}

function Locked() {
  return (
    <main class="locked">
      <Empty
        icon={KeyRound}
        title="This tab needs the console's token"
        about="Open the address that `squads console` printed, or paste it here."
      >
        <h1 class="unseen">Locked</h1>
        <Form
          onSubmit={({ address }) => keepToken(/[\w-]*$/.exec(String(address).trim())?.[0] ?? "")}
        >
          <Field label="Address or token" name="address" type="password" required />
          <Button submits kind="primary">
            Open
          </Button>
        </Form>
      </Empty>
    </main>
  );
}

export function App() {
  return token.value ? <Shell /> : <Locked />;
}
