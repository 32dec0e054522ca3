import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button } from "./basics";

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** `main` takes the spare width, and `minor` is dropped in a narrow window. */
  class?: string;
}

const page = 200;

export function Table<Row>({
  label,
  rows,
  columns,
  keyOf,
}: {
  label: string;
  rows: Row[];
  columns: Column<NoInfer<Row>>[];
  keyOf(row: Row): string;
}) {
  const [shown, setShown] = useState(page);
  return (
    <section class="table" aria-label={label} tabIndex={0}>
      <table>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} class={column.class} scope="col">
                <span class={column.class?.includes("actions") ? "unseen" : ""}>
                  {column.title}
                </span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, shown).map((row) => (
            <tr key={keyOf(row)}>
              {columns.map((column) => (
                <td key={column.title} class={column.class}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > shown && (
        <div class="more">
          <Button onClick={() => setShown(shown * 3)}>Show more of {rows.length}</Button>
        </div>
      )}
    </section>
  );
}

/** A row's main cell. Its link covers the row. */
export function Lead({ href, title, about }: { href?: string; title: string; about?: string }) {
  return (
    <div class="lead">
      {href ? <a href={href}>{title}</a> : <span>{title}</span>}
      {about && <small>{about}</small>}
    </div>
  );
}
