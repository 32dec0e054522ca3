// What happened in a run: all of it a line each, or one task's as a conversation.
import { Brain, MessageSquare, ScrollText, Wrench } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { timeOfDay } from "../data/format";
import { useQuery } from "../data/hooks";
import type { LiveRun } from "../data/live-run";
import type { RunEvent } from "../data/types";
import { Badge, Button, toneOf } from "../ui/basics";
import { Markdown } from "../ui/markdown";
import { Empty } from "../ui/page";
import { Rows } from "../ui/window";

export function Events({ live }: { live: LiveRun }) {
  const { href } = useQuery();
  return live.count.value === 0 ? (
    <Empty icon={ScrollText} title="No events" />
  ) : (
    <div class="events" data-events={live.count.value}>
      <Rows label="Events" rows={live.events} rowHeight={30} follows>
        {(event) => (
          <div class="event">
            <time class="muted minor">{timeOfDay(event.at)}</time>
            {event.task ? (
              <a class="clip" href={href({ view: "timeline", task: event.task })}>
                {event.task}
              </a>
            ) : (
              <span />
            )}
            <span class={`kind ${toneOf(event.type)}`}>{event.type}</span>
            <span class="clip">{event.text.slice(0, 300)}</span>
          </div>
        )}
      </Rows>
    </div>
  );
}

function Entry({ event, named }: { event: RunEvent; named?: boolean }) {
  const { type, text, data } = event;
  if (type === "text") {
    return <Markdown text={text} />;
  }
  if (type === "tool") {
    return (
      <div class="step">
        <Wrench aria-hidden />
        <strong>{data?.tool}</strong>
        <code class="grow">{data?.detail ?? text}</code>
      </div>
    );
  }
  if (type === "thinking") {
    return (
      <div class="step">
        <Brain aria-hidden />
        <Badge title="The model's thoughts are not kept">
          {text ? `Thought for ${text}` : "Thought"} · summary only
        </Badge>
      </div>
    );
  }
  return (
    <div class={type === "message" ? "step message" : "step"}>
      {type === "message" ? (
        <MessageSquare aria-hidden />
      ) : (
        <Badge tone={toneOf(type)}>{named && event.task ? `${event.task} ${type}` : type}</Badge>
      )}
      <span class="grow">{text}</span>
      <time class="small">{timeOfDay(event.at)}</time>
    </div>
  );
}

const page = 150;

/** `events` may grow in place, so `count` says when it has. With `named`, they are of several tasks. */
export function Transcript({
  events,
  count,
  named,
}: {
  events: RunEvent[];
  count: number;
  named?: boolean;
}) {
  const box = useRef<HTMLElement>(null);
  // While the reader is scrolled back, the first entry stays, so that the text does not move.
  const [held, setHeld] = useState<number>();
  const first = held ?? Math.max(count - page, 0);
  useLayoutEffect(() => {
    if (held === undefined) {
      box.current?.scrollTo(0, box.current.scrollHeight);
    }
  });
  const onScroll = ({ currentTarget: it }: { currentTarget: HTMLElement }) =>
    setHeld(it.scrollHeight - it.scrollTop - it.clientHeight < 24 ? undefined : first);
  return count === 0 ? (
    <Empty icon={ScrollText} title="Nothing has happened yet" />
  ) : (
    <section ref={box} class="transcript" aria-label="Transcript" tabIndex={0} onScroll={onScroll}>
      {first > 0 && (
        <div class="more">
          <Button onClick={() => setHeld(Math.max(first - page, 0))}>Show earlier</Button>
        </div>
      )}
      {events.slice(first, count).map((event) => (
        <Entry key={event.sequence} event={event} named={named} />
      ))}
    </section>
  );
}
