import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import { sentence } from "../data/format";
import { Button, Prose, type Tone, ToneIcon } from "./basics";

interface Toast {
  id: number;
  tone: Tone;
  text: string;
  hint?: string;
}

const toasts = signal<Toast[]>([]);
let lastId = 0;

function dismiss(id: number): void {
  toasts.value = toasts.value.filter((toast) => toast.id !== id);
}

export function notify(tone: Tone, text: string, hint?: string): void {
  const id = ++lastId;
  toasts.value = [...toasts.value.slice(-2), { id, tone, text, hint }];
  setTimeout(() => dismiss(id), tone === "good" ? 4000 : 15_000);
}

export function Toasts() {
  return (
    <div class="toasts" role="status">
      {toasts.value.map(({ id, tone, text, hint }) => (
        <div key={id} class={`toast ${tone}`}>
          <ToneIcon tone={tone} />
          <div class="grow">
            <Prose text={sentence(text)} />
            {hint && <Prose text={hint} muted />}
          </div>
          <Button kind="quiet" icon={X} label="Dismiss" onClick={() => dismiss(id)} />
        </div>
      ))}
    </div>
  );
}
