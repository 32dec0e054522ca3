// Scrolling over more than can be drawn: only what is in sight is in the document.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";

export interface Sight {
  top: number;
  bottom: number;
  left: number;
  right: number;
}

interface WindowProps {
  label: string;
  height: number;
  width?: number;
  /** While it is scrolled to the end, it stays there as it grows. */
  follows?: boolean;
  children(sight: Sight): ComponentChildren;
}

// It is drawn again only after scrolling this far, and has as much to spare on each side.
const step = 240;

export function Window({ label, height, width, follows, children }: WindowProps) {
  const element = useRef<HTMLElement>(null);
  const atEnd = useRef(true);
  const [corner, setCorner] = useState({ top: 0, left: 0 });
  const look = (box: HTMLElement) => {
    atEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 8;
    const top = Math.floor(box.scrollTop / step) * step;
    const left = Math.floor(box.scrollLeft / step) * step;
    setCorner((last) => (last.top === top && last.left === left ? last : { top, left }));
  };
  useLayoutEffect(() => {
    if (follows && atEnd.current && element.current) {
      element.current.scrollTop = height;
      look(element.current);
    }
  });
  const sight = {
    top: corner.top - step,
    bottom: corner.top + innerHeight + step,
    left: corner.left - step,
    right: corner.left + innerWidth + step,
  };
  return (
    <section
      ref={element}
      class="window"
      aria-label={label}
      tabIndex={0}
      onScroll={(event) => look(event.currentTarget)}
    >
      <div style={{ height: `${height}px`, width: width ? `${width}px` : undefined }}>
        {children(sight)}
      </div>
    </section>
  );
}

interface RowsProps<Row> extends Pick<WindowProps, "label" | "follows"> {
  rows: Row[];
  rowHeight: number;
  children(row: Row): ComponentChildren;
}

export function Rows<Row>({ rows, rowHeight, children, ...rest }: RowsProps<Row>) {
  return (
    <Window {...rest} height={rows.length * rowHeight}>
      {({ top, bottom }) => {
        const first = Math.max(Math.floor(top / rowHeight), 0);
        return rows.slice(first, Math.ceil(bottom / rowHeight)).map((row, at) => (
          <div
            key={first + at}
            class="slot"
            style={{ top: `${(first + at) * rowHeight}px`, height: `${rowHeight}px` }}
          >
            {children(row)}
          </div>
        ));
      }}
    </Window>
  );
}
