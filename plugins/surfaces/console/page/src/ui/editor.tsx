// Edits a file's text. What is typed is kept for the tab until it is saved or discarded, with the
// revision that it began from, so a file that has changed meanwhile is a conflict.
import { structuredPatch } from "diff";
import { useState } from "preact/hooks";
import { useAction, useKept } from "../data/hooks";
import type { TextFile } from "../data/types";
import { Badge, Button, Callout, Keys } from "./basics";
import { FileDiff, linesOf } from "./diff";
import { Trouble } from "./page";

type Draft = Pick<TextFile, "text" | "revision">;

export function Editor({
  file,
  route,
  label,
  reload,
}: {
  file: TextFile;
  route: string;
  label: string;
  reload(): void;
}) {
  const [draft, change, latest] = useKept<Draft>(`draft ${file.path}`);
  const [saved, setSaved] = useState<{ over: string; file: Draft }>();
  const action = useAction("inline");
  // Until the file is fetched again, it is what was just saved.
  const current = saved?.over === file.revision && !action.problem ? saved.file : file;
  const text = current.text.replaceAll("\r\n", "\n");
  const save = async (revision: string) => {
    if (!draft) {
      return;
    }
    const written = file.text.includes("\r\n") ? draft.text.replaceAll("\n", "\r\n") : draft.text;
    const reply = await action.send<Draft>("PUT", route, { text: written, revision }, "Saved.");
    if (!reply) {
      return reload();
    }
    setSaved({ over: file.revision, file: { text: written, revision: reply.data.revision } });
    const typed = latest.current;
    change(typed && typed.text !== draft.text ? { ...typed, revision: reply.data.revision } : null);
  };
  const conflicts = draft && action.problem?.code === "conflict";
  return (
    <div class="stack">
      {conflicts ? (
        <Callout tone="danger" title="The file has changed since you began, so nothing was saved">
          <FileDiff
            name="From the file as it is now, to your text"
            lines={linesOf(structuredPatch("", "", text, draft.text))}
          />
          <div class="row">
            <Button onClick={() => change(null)}>Take the file's</Button>
            <Button kind="danger" onClick={() => save(file.revision)}>
              Replace it with mine
            </Button>
          </div>
        </Callout>
      ) : (
        draft && <Trouble problem={action.problem} />
      )}
      <textarea
        class="editor"
        aria-label={label}
        spellcheck={false}
        value={draft?.text ?? text}
        onInput={({ currentTarget: { value } }) =>
          change(value === text ? null : { text: value, revision: (draft ?? current).revision })
        }
        onKeyDown={(event) => {
          if (event.key === "s" && (event.ctrlKey || event.metaKey)) {
            event.preventDefault();
            save(draft?.revision ?? "");
          }
        }}
      />
      <div class="row">
        <Button
          kind="primary"
          disabled={!draft}
          busy={action.busy}
          onClick={() => save(draft?.revision ?? "")}
        >
          Save
        </Button>
        <Button disabled={!draft} onClick={() => change(null)}>
          Discard
        </Button>
        {draft && <Badge tone="warning">Not saved</Badge>}
        <span class="grow" />
        <Keys keys="Ctrl S" />
      </div>
    </div>
  );
}
