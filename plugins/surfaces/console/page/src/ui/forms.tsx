import { Search, SendHorizontal, X } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";
import { type Action, useData } from "../data/hooks";
import { Button, type Parent } from "./basics";
import { Trouble } from "./page";

/** A form's fields by name. Those left empty are absent; numbers and boxes have their own types. */
export type Values = Record<string, string | number | boolean>;

export function valuesOf(form: HTMLFormElement): Values {
  const values: Values = {};
  for (const field of form.querySelectorAll<HTMLInputElement>("[name]")) {
    if (field.type === "checkbox" ? field.checked : field.value.trim() !== "") {
      values[field.name] =
        field.type === "checkbox" || (field.type === "number" ? field.valueAsNumber : field.value);
    }
  }
  return values;
}

interface FormProps extends Parent {
  class?: string;
  onSubmit(values: Values, form: HTMLFormElement): void;
}

/** Ctrl-Enter submits it from a text area too. */
export function Form({ onSubmit, children, ...rest }: FormProps) {
  return (
    <form
      class={rest.class ?? "stack"}
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit(valuesOf(event.currentTarget), event.currentTarget);
      }}
      onKeyDown={(event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
          event.preventDefault();
          event.currentTarget.requestSubmit();
        }
      }}
    >
      {children}
    </form>
  );
}

interface FieldProps {
  label: string;
  name: string;
  help?: string;
  placeholder?: string;
  initial?: string;
  required?: boolean;
  type?: "text" | "password" | "number" | "lines";
  suggestions?: string[];
  onInput?(text: string): void;
}

export function Field({
  label,
  name,
  help,
  placeholder,
  initial,
  required,
  type = "text",
  suggestions,
  onInput,
}: FieldProps) {
  const id = useId();
  const shared = {
    id,
    name,
    placeholder,
    required,
    defaultValue: initial,
    onInput: (event: { currentTarget: { value: string } }) => onInput?.(event.currentTarget.value),
    "aria-describedby": help && `${id}-help`,
  };
  const inputs = {
    lines: <textarea {...shared} rows={4} />,
    number: <input {...shared} type="number" min={0} step="any" />,
    password: <input {...shared} type="password" autocomplete="off" />,
    text: <input {...shared} type="text" autocomplete="off" list={suggestions && `${id}-list`} />,
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {inputs[type]}
      {suggestions && (
        <datalist id={`${id}-list`}>
          {suggestions.map((each) => (
            <option key={each} value={each} />
          ))}
        </datalist>
      )}
      {help && <small id={`${id}-help`}>{help}</small>}
    </div>
  );
}

interface SelectProps extends Parent {
  label: string;
  name?: string;
  /** The label is only for screen readers. */
  bare?: boolean;
  value?: string;
  required?: boolean;
  onChange?(value: string): void;
}

export function Select({ label, name, bare, value, required, onChange, children }: SelectProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id} class={bare ? "unseen" : ""}>
        {label}
      </label>
      <select
        id={id}
        name={name}
        value={value}
        required={required}
        onChange={(event) => onChange?.(event.currentTarget.value)}
      >
        {children}
      </select>
    </div>
  );
}

/** A choice that changes something, so it is made only by its button: arrow keys pass through others. */
export function Switcher({
  label,
  value,
  apply,
  children,
}: Parent & { label: string; value: string; apply(value: string): Promise<unknown> }) {
  const [chosen, setChosen] = useState<string>();
  return (
    <>
      <Select bare label={label} value={chosen ?? value} onChange={setChosen}>
        {children}
      </Select>
      {chosen !== undefined && chosen !== value && (
        <Button kind="primary" onClick={() => apply(chosen).then(() => setChosen(undefined))}>
          Apply
        </Button>
      )}
    </>
  );
}

export function options(values: string[]): ComponentChildren {
  return values.map((value) => (
    <option key={value} value={value}>
      {value}
    </option>
  ));
}

export function BackendOptions({ including = "" }: { including?: string }) {
  const all =
    useData<{ name: string; installed: boolean; info: { commands?: boolean } }[]>("backends", {
      on: 0,
    }).data ?? [];
  const backends = all.filter((each) => !each.info.commands);
  const names = (installed: boolean) =>
    backends.filter((each) => each.installed === installed).map((each) => each.name);
  return (
    <>
      {including && !backends.some((each) => each.name === including) && options([including])}
      <optgroup label="Installed">{options(names(true))}</optgroup>
      <optgroup label="Not installed">{options(names(false))}</optgroup>
    </>
  );
}

/** What every kind of run can be given. */
export function RunFields() {
  return (
    <div class="fields">
      <Select label="Backend" name="backend">
        <option value="">As configured</option>
        <BackendOptions />
      </Select>
      <Field
        label="Model"
        name="model"
        placeholder="As configured"
        suggestions={["haiku", "sonnet", "opus"]}
      />
      <Field label="Budget in dollars" name="budget" type="number" placeholder="The usual cap" />
    </div>
  );
}

export function Checkbox({ name, children }: Parent & { name: string }) {
  return (
    <label class="checkbox">
      <input type="checkbox" name={name} />
      {children}
    </label>
  );
}

export function SearchBox({
  label,
  value = "",
  onInput,
}: {
  label: string;
  value?: string;
  onInput?(text: string): void;
}) {
  return (
    <div class="search">
      <Search aria-hidden />
      <input
        type="search"
        name="query"
        aria-label={label}
        placeholder={label}
        key={onInput ? "" : value}
        {...(onInput ? { value } : { defaultValue: value })}
        autocomplete="off"
        onInput={(event) => onInput?.(event.currentTarget.value)}
      />
    </div>
  );
}

/** One line to send, which is cleared once `send` gives something. */
export function Composer({
  label,
  verb,
  send,
}: {
  label: string;
  verb: string;
  send(text: string): Promise<unknown>;
}) {
  return (
    <Form
      class="composer"
      onSubmit={async (values, form) => (await send(String(values.text ?? ""))) && form.reset()}
    >
      <input
        type="text"
        name="text"
        aria-label={label}
        placeholder={label}
        required
        autocomplete="off"
      />
      <Button submits icon={SendHorizontal}>
        {verb}
      </Button>
    </Form>
  );
}

interface DialogProps extends Parent {
  title: string;
  class?: string;
  onClose(): void;
}

export function Dialog({ title, onClose, children, ...rest }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    const element = dialog.current;
    element?.showModal();
    element?.querySelector<HTMLElement>("input, select, textarea")?.focus();
    return () => {
      element?.close();
      opener?.focus();
    };
  }, []);
  return (
    <dialog ref={dialog} class={rest.class} aria-label={title} onCancel={onClose}>
      <header>
        <h2>{title}</h2>
        <Button kind="quiet" icon={X} label="Close" onClick={onClose} />
      </header>
      {children}
    </dialog>
  );
}

interface FormDialogProps extends DialogProps {
  verb: string;
  danger?: boolean;
  /** One that shows its problem inline. */
  action: Action;
  /** The dialog closes once this gives something. */
  onSubmit(values: Values): Promise<unknown>;
}

export function FormDialog({
  verb,
  danger,
  action,
  onSubmit,
  children,
  ...dialog
}: FormDialogProps) {
  const [tried, setTried] = useState(false);
  const submit = async (values: Values) => {
    setTried(true);
    if (await onSubmit(values)) {
      dialog.onClose();
    }
  };
  return (
    <Dialog {...dialog}>
      <Form onSubmit={submit}>
        {children}
        {tried && <Trouble problem={action.problem} />}
        <footer>
          <Button onClick={dialog.onClose}>Not now</Button>
          <Button submits kind={danger ? "danger" : "primary"} busy={action.busy}>
            {verb}
          </Button>
        </footer>
      </Form>
    </Dialog>
  );
}

/** A button, and the dialog that it opens. */
export function Opener({
  dialog,
  ...button
}: Parameters<typeof Button>[0] & { dialog(close: () => void): ComponentChildren }) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button {...button} onClick={() => setOpen(true)} />
      {open && dialog(() => setOpen(false))}
    </>
  );
}
