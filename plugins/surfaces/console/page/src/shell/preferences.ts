import { effect, signal } from "@preact/signals";

/** It is kept in the browser, and styles see it as an attribute of the document. */
function preference<T extends string>(name: string, choices: T[], usual: T) {
  const chosen = signal(choices.find((choice) => choice === localStorage.getItem(name)) ?? usual);
  effect(() => {
    document.documentElement.dataset[name] = chosen.value;
  });
  const toggle = () => {
    chosen.value = choices.find((choice) => choice !== chosen.value) ?? usual;
    localStorage.setItem(name, chosen.value);
  };
  return { chosen, toggle };
}

export const theme = preference(
  "theme",
  ["dark", "light"],
  matchMedia("(prefers-color-scheme: light)").matches ? "light" : "dark",
);
export const density = preference("density", ["comfortable", "compact"], "comfortable");
