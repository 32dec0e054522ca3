// What stories and plans have in common: lists by feature, removal, and the trash.
import { SearchX, Trash2, Undo2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { path } from "../data/api";
import { counted, joined, splitName } from "../data/format";
import { useAction, useData, useQuery } from "../data/hooks";
import type { Shelved } from "../data/types";
import { Badge, Button, Card, Status } from "../ui/basics";
import { Checkbox, FormDialog, Opener, SearchBox } from "../ui/forms";
import { Empty, Loaded } from "../ui/page";
import { Lead, Table } from "../ui/table";

type Section = "stories" | "plans";

export function Features({
  section,
  items,
  aside,
}: {
  section: Section;
  items: Shelved[];
  aside?(feature: string): ComponentChildren;
}) {
  const { query, set } = useQuery();
  const [shown, setShown] = useState(20);
  const wanted = query.find?.toLowerCase() ?? "";
  const found = items.filter((item) =>
    joined(item.name, item.title, item.ticket, item.status).toLowerCase().includes(wanted),
  );
  const features = [...Map.groupBy(found, (item) => splitName(item.name)[0])];
  return (
    <>
      <SearchBox
        label={`Filter the ${section}`}
        value={query.find}
        onInput={(find) => set({ find })}
      />
      {found.length === 0 && <Empty icon={SearchX} title="Nothing matches" />}
      {features.slice(0, shown).map(([feature, members]) => (
        <Card
          key={feature}
          title={
            <span class="row">
              {feature} <Badge>{members.length}</Badge>
            </span>
          }
          aside={aside?.(feature)}
          flush
        >
          <div class="headless">
            <Table
              label={`The ${section} of ${feature}`}
              rows={members}
              keyOf={(item) => item.name}
              columns={[
                {
                  title: "Name",
                  class: "main",
                  cell: (item) => (
                    <Lead
                      href={`/${section}${path`/${item.name}`}`}
                      title={item.title || item.name}
                      about={splitName(item.name)[1]}
                    />
                  ),
                },
                { title: "Ticket", class: "minor muted", cell: (item) => item.ticket },
                {
                  title: "Status",
                  class: "number",
                  cell: (item) => <Status status={item.status} />,
                },
              ]}
            />
          </div>
        </Card>
      ))}
      {features.length > shown && (
        <Button onClick={() => setShown(shown * 4)}>
          Show more of {counted(features.length, "feature")}
        </Button>
      )}
    </>
  );
}

export function RemoveButton({
  section,
  name,
  about,
}: {
  section: Section;
  name: string;
  about: string;
}) {
  const { route } = useLocation();
  const action = useAction("inline");
  const remove = async (values: object) =>
    (await action.send("DELETE", `${section}${path`/${name}`}`, values)) && route(`/${section}`);
  return (
    <Opener
      icon={Trash2}
      dialog={(close) => (
        <FormDialog
          title={`Delete ${name}?`}
          verb="Delete it"
          danger
          action={action}
          onSubmit={remove}
          onClose={close}
        >
          <p class="muted">{about}</p>
          <Checkbox name="permanent">Delete it for good, without the trash</Checkbox>
        </FormDialog>
      )}
    >
      Delete
    </Opener>
  );
}

export function Trash() {
  const trash = useData<{ trash: { id: string; kind: string; name: string }[] }>("trash");
  const action = useAction();
  return (
    <Card flush>
      <Loaded from={trash}>
        {(data) =>
          data.trash.length === 0 ? (
            <Empty
              icon={Trash2}
              title="The trash is empty"
              about="Deleted stories and plans wait here, as do plans that were made again."
            />
          ) : (
            <Table
              label="Trash"
              rows={data.trash}
              keyOf={(item) => item.id}
              columns={[
                {
                  title: "Name",
                  class: "main",
                  cell: (item) => (
                    <Lead title={item.name} about={joined(item.kind, item.id.slice(0, 10))} />
                  ),
                },
                {
                  title: "Actions",
                  class: "actions",
                  cell: (item) => (
                    <Button
                      icon={Undo2}
                      onClick={() => action.send("POST", path`trash/${item.id}/restore`)}
                    >
                      Restore
                    </Button>
                  ),
                },
              ]}
            />
          )
        }
      </Loaded>
    </Card>
  );
}
