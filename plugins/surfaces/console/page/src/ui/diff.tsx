import { parsePatch, type StructuredPatch } from "diff";
import { useMemo, useState } from "preact/hooks";
import { counted } from "../data/format";
import { Button } from "./basics";

export interface DiffLine {
  kind: "hunk" | "added" | "removed" | "same";
  text: string;
}

export function linesOf(patch: StructuredPatch): DiffLine[] {
  return patch.hunks.flatMap((hunk): DiffLine[] => [
    {
      kind: "hunk",
      text: `@@ -${hunk.oldStart},${hunk.oldLines} +${hunk.newStart},${hunk.newLines} @@`,
    },
    ...hunk.lines
      .filter((line) => !line.startsWith("\\"))
      .map(
        (line): DiffLine => ({
          kind: line[0] === "+" ? "added" : line[0] === "-" ? "removed" : "same",
          text: line.slice(1),
        }),
      ),
  ]);
}

function numbered(lines: DiffLine[]) {
  let before = 0;
  let after = 0;
  return lines.map((line, at) => {
    if (line.kind === "hunk") {
      const starts = /-(\d+)\S* \+(\d+)/.exec(line.text);
      [before, after] = [Number(starts?.[1]), Number(starts?.[2])];
      return { ...line, at, before: "", after: "" };
    }
    return {
      ...line,
      at,
      before: line.kind === "added" ? "" : before++,
      after: line.kind === "removed" ? "" : after++,
    };
  });
}

const marks = { hunk: "", same: "", added: "+", removed: "−" };
const page = 1000;

export function FileDiff({
  name,
  lines,
  closed,
}: {
  name: string;
  lines: DiffLine[];
  closed?: boolean;
}) {
  const [shown, setShown] = useState(closed ? 0 : page);
  const count = (kind: string) => lines.filter((line) => line.kind === kind).length;
  return (
    <details
      class="diff"
      open={shown > 0}
      onToggle={(event) => setShown(event.currentTarget.open ? shown || page : 0)}
    >
      <summary>
        <code class="grow">{name}</code>
        <span class="added">+{count("added")}</span>
        <span class="removed">−{count("removed")}</span>
      </summary>
      {lines.length === 0 && (
        <p class="more muted">
          No lines changed: it is binary or empty, or was only renamed or given another mode.
        </p>
      )}
      {numbered(lines.slice(0, shown)).map((line) => (
        <div key={line.at} class={`line ${line.kind}`}>
          <span>{line.before}</span>
          <span>{line.after}</span>
          <span>{marks[line.kind]}</span>
          <code>{line.text}</code>
        </div>
      ))}
      {shown > 0 && lines.length > shown && (
        <div class="more">
          <Button onClick={() => setShown(shown * 4)}>
            Show more of {counted(lines.length, "line")}
          </Button>
        </div>
      )}
    </details>
  );
}

/** What git prints, a file at a time. */
export function Patch({ text }: { text: string }) {
  const files = useMemo(
    () =>
      text
        .split(/^(?=diff --git )/m)
        .flatMap((part) =>
          parsePatch(part)
            .slice(0, 1)
            .map((patch) => ({ patch, header: part.slice(0, part.indexOf("\n")) })),
        )
        .map(({ patch, header }) => {
          const name = [patch.newFileName, patch.oldFileName].find(
            (each) => each && each !== "/dev/null",
          );
          return {
            name: name?.replace(/^[ab]\//, "") ?? header.replace(/^.* b\//, ""),
            lines: linesOf(patch),
          };
        }),
    [text],
  );
  // Files are open until so many lines are drawn.
  let left = 1500;
  return (
    <div class="stack">
      {files.map((file, at) => (
        <FileDiff
          key={`${at} ${file.name}`}
          {...file}
          closed={(left -= Math.min(file.lines.length, page) + 10) < 0}
        />
      ))}
    </div>
  );
}
