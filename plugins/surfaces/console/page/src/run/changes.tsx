import { FileDiff } from "lucide-preact";
import { path, withQuery } from "../data/api";
import { useData } from "../data/hooks";
import { Patch } from "../ui/diff";
import { Empty, Loaded } from "../ui/page";

/** `stage` is whatever changes when the edits may have. */
export function Changes({ run, task, stage }: { run: string; task?: string; stage: string }) {
  const edits = useData<{ diff: string }>(withQuery(path`runs/${run}/diff`, { task }), {
    on: stage,
  });
  return (
    <Loaded from={edits}>
      {({ diff }) => (diff ? <Patch text={diff} /> : <Empty icon={FileDiff} title="No changes" />)}
    </Loaded>
  );
}
