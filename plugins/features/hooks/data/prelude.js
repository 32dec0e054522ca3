import { execFile } from "node:child_process";
import { existsSync } from "node:fs";

const program = {{programs}}.find((path) => existsSync(path)) ?? "squads";
const env = { ...process.env, SQUAD_JSON: "0" };

// The agents of a run have their own tools and context.
const isAgent = Boolean(process.env.SQUADS_RUN_ID);

// It never rejects. `failure` is empty if the command succeeded.
function squads(words, cwd, { input = "", timeout = 0 } = {}) {
  return new Promise((resolve) => {
    const options = { cwd, env, timeout, maxBuffer: 64 << 20 };
    const child = execFile(program, words, options, (error, output, errors) =>
      resolve({ output, errors, failure: error ? errors || output || error.message : "" }),
    );
    child.stdin?.on("error", () => {}).end(input);
  }).catch((error) => ({ output: "", errors: "", failure: error.message }));
}

async function hook(name, cwd) {
  const { output, failure } = await squads(["hook", name], cwd, { timeout: 4000 });
  return failure ? "" : output;
}
