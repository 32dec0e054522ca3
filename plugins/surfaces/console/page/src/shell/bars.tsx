// The sidebar and the top bar.
import { ChevronsUpDown, Folder, Menu, Moon, Search, Sun } from "lucide-preact";
import { useLocation } from "preact-iso/router";
import { ago } from "../data/format";
import { useData } from "../data/hooks";
import { connected } from "../data/stream";
import { type Config, type Meta, type RunSummary, settingOf } from "../data/types";
import { Badge, Button, Keys } from "../ui/basics";
import { Dialog, Opener } from "../ui/forms";
import { copy, Loaded } from "../ui/page";
import { Lead } from "../ui/table";
import { notify } from "../ui/toasts";
import { overlay, places } from "./commands";
import { density, theme } from "./preferences";

function Links({ onLeave }: { onLeave?(): void }) {
  const section = `/${useLocation().path.split("/")[1]}`;
  const running = useData<RunSummary[]>("runs/active").data?.length;
  return (
    <nav class="links" aria-label="Pages">
      {[...Map.groupBy(places, (place) => place.group)].map(([group, members]) => (
        <div key={group}>
          <span class="group">{group}</span>
          {members.map((place) => (
            <a
              key={place.href}
              href={place.href}
              aria-current={place.href === section ? "page" : undefined}
              onClick={onLeave}
            >
              <place.icon aria-hidden />
              <span class="grow">{place.title}</span>
              {place.href === "/runs" && !!running && <Badge tone="info">{running} live</Badge>}
            </a>
          ))}
        </div>
      ))}
    </nav>
  );
}

export function Sidebar({ meta }: { meta?: Meta }) {
  return (
    <aside class="sidebar">
      <div class="brand">
        <img src="/assets/icon.svg" alt="" width="24" height="24" />
        squads
        <span class="muted small">{meta?.version}</span>
      </div>
      <Links />
      <button type="button" class="hint" onClick={() => (overlay.value = "help")}>
        Shortcuts <Keys keys="?" />
      </button>
    </aside>
  );
}

function Projects({ meta, onClose }: { meta?: Meta; onClose(): void }) {
  const recent = useData<{ projects: { root: string; lastOpenedAt?: string; command: string }[] }>(
    "projects/recent",
  );
  const choose = async (command: string) => {
    if (await copy(command)) {
      onClose();
      notify("good", "Copied. Paste it in another terminal.", `\`${command}\``);
    }
  };
  return (
    <Dialog title="Recent projects" onClose={onClose}>
      <p class="muted">
        A console serves one project. Choose another to copy the command that opens it.
      </p>
      <Loaded from={recent}>
        {({ projects }) => (
          <div class="choices">
            {projects.map(({ root, lastOpenedAt, command }) => (
              <button key={root} type="button" onClick={() => choose(command)}>
                <Folder aria-hidden />
                <Lead title={root.split("/").at(-1) || root} about={root} />
                {root === meta?.root ? (
                  <Badge tone="info">this one</Badge>
                ) : (
                  <span class="muted small">{ago(lastOpenedAt)}</span>
                )}
              </button>
            ))}
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}

export function TopBar({ meta }: { meta?: Meta }) {
  const name = settingOf(useData<Config>("config", { on: 0 }).data, "project.name");
  const dark = theme.chosen.value === "dark";
  return (
    <header class="topbar">
      <span class="narrow-only">
        <Opener
          kind="quiet"
          icon={Menu}
          label="Menu"
          dialog={(close) => (
            <Dialog title="Pages" class="drawer" onClose={close}>
              <Links onLeave={close} />
            </Dialog>
          )}
        />
      </span>
      <Opener
        kind="quiet"
        icon={Folder}
        dialog={(close) => <Projects meta={meta} onClose={close} />}
      >
        <span class="clip">{name || meta?.name || "Project"}</span>
        <ChevronsUpDown aria-hidden />
      </Opener>
      <span role="status">{!connected.value && <Badge tone="warning">Reconnecting</Badge>}</span>
      <span class="grow" />
      <button
        type="button"
        class="finder"
        aria-label="Search Ctrl K"
        onClick={() => (overlay.value = "palette")}
      >
        <Search aria-hidden />
        <span class="grow minor">Search </span>
        <span class="minor">
          <Keys keys="Ctrl K" />
        </span>
      </button>
      <fieldset class="switch minor" aria-label="Density">
        {["Comfortable", "Compact"].map((name) => {
          const pressed = density.chosen.value === name.toLowerCase();
          return (
            <button
              key={name}
              type="button"
              aria-pressed={pressed}
              onClick={() => pressed || density.toggle()}
            >
              {name}
            </button>
          );
        })}
      </fieldset>
      <Button
        kind="quiet"
        icon={dark ? Sun : Moon}
        label={dark ? "Use the light theme" : "Use the dark theme"}
        onClick={theme.toggle}
      />
    </header>
  );
}
