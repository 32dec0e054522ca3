// Gives pi squads' tools and commands, a live widget and the panel, and tells it about the project.
import { spawn, spawnSync } from "node:child_process";
import { createInterface } from "node:readline";
// {{prelude}}

// The server keeps no state, so each request has one to itself, in the session's own folder.
async function request(method, params, cwd, timeout) {
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method, params })}\n`;
  const { output, failure } = await squads(["mcp"], cwd, { input, timeout });
  const { result, error } = failure ? { error: { message: failure } } : JSON.parse(output);
  if (error || result.isError) {
    throw new Error(error?.message ?? result.content[0].text);
  }
  return result;
}

const callTool = (name, input, cwd) => request("tools/call", { name, arguments: input }, cwd);

async function addTools(pi) {
  const { tools } = await request("tools/list", {}, undefined, 4000).catch(() => ({ tools: [] }));
  for (const { name, description, inputSchema } of tools) {
    pi.registerTool({
      name,
      label: name,
      description,
      parameters: inputSchema,
      execute: async (_id, input, _signal, _update, context) => ({
        content: (await callTool(name, input, context?.cwd)).content,
        details: {},
      }),
    });
  }
}

function addContext(pi) {
  // Once a session: a system prompt that changed between turns would lose the prompt cache.
  let summary;
  pi.on("session_start", () => {
    summary = undefined;
  });
  pi.on("before_agent_start", async ({ systemPrompt }, { cwd }) => {
    summary ??= hook("session-start", cwd);
    const [project, teams] = await Promise.all([summary, hook("prompt", cwd)]);
    return {
      ...(project && { systemPrompt: `${systemPrompt}\n\n${project}` }),
      ...(teams && { message: { customType: "squads", content: teams, display: false } }),
    };
  });
}

// Returns a function that shows or hides it.
function addWidget(pi) {
  let stop = () => {};
  let draw = () => {};
  let visible = true;
  pi.on("session_shutdown", () => stop());
  pi.on("session_start", (_event, { hasUI, ui, cwd }) => {
    stop();
    if (!hasUI) {
      return;
    }
    let shown = { status: "", lines: [] };
    draw = () => {
      const [heading, ...tasks] = visible ? shown.lines : [];
      ui.setWidget("squads", heading ? [`${heading}  (Ctrl+Q: panel)`, ...tasks] : undefined);
      ui.setStatus("squads", shown.status || undefined);
    };
    const watcher = spawn(program, ["hook", "widget"], { cwd, env, stdio: ["pipe", "pipe", "ignore"] });
    watcher.on("error", () => {});
    const lines = createInterface({ input: watcher.stdout }).on("line", (line) => {
      shown = JSON.parse(line);
      draw();
      for (const content of shown.ended) {
        pi.sendMessage({ customType: "squads", content, display: true }, { deliverAs: "nextTurn" });
        ui.notify(content, "info");
      }
    });
    stop = () => {
      lines.close();
      watcher.kill();
    };
  });
  return (wanted = !visible) => {
    visible = wanted;
    draw();
  };
}

// The panel is a program of its own, so pi lends it the terminal.
async function openPanel({ ui, cwd }) {
  await ui.custom((tui, _theme, _keys, done) => {
    tui.stop();
    const { error, stderr } = spawnSync(program, ["panel"], {
      cwd,
      env,
      stdio: ["inherit", "inherit", "pipe"],
      encoding: "utf8",
    });
    tui.start();
    tui.requestRender(true);
    if (error || stderr) {
      ui.notify(error?.message ?? stderr.trim(), "warning");
    }
    done();
    return { render: () => [], invalidate() {} };
  });
}

async function showCommand(words, { ui, cwd }) {
  const { output, errors, failure } = await squads(words, cwd);
  ui.notify((failure || errors + output).trim(), failure ? "error" : "info");
}

async function showTool(name, input, { ui, cwd }) {
  await callTool(name, input, cwd).then(
    ({ content }) => ui.notify(content[0].text, "info"),
    (error) => ui.notify(error.message, "error"),
  );
}

// Only double quotes group words, since messages have apostrophes. Nothing is expanded.
const wordsOf = (text) => [...text.matchAll(/"([^"]*)"(?!\S)|\S+/g)].map((word) => word[1] ?? word[0]);

function addCommands(pi, showWidget) {
  const actions = new Map(
    Object.entries({
      select: (_, context) => openPanel(context),
      panel: (_, context) => openPanel(context),
      widget: () => showWidget(),
      clear: () => showWidget(false),
      status: ([run], context) => showTool("squad_status", { run }, context),
      list: (_, context) => showCommand(["team", "list"], context),
      all: (_, context) => showCommand(["team", "list", "--all"], context),
      msg: (words, context) => showCommand(["team", "msg", "--", ...words], context),
      cancel: ([run], context) => showTool("squad_modify", { action: "cancel", run }, context),
      approve: (words, context) => showCommand(["approve", ...words], context),
      deny: (words, context) => showCommand(["deny", ...words], context),
    }),
  );
  const usage = [...actions.keys()].join(", ");
  pi.registerCommand("squad", {
    description: `Follow and steer runs: ${usage}`,
    handler: async (text, context) => {
      const [name = "select", ...words] = wordsOf(text);
      const refuse = () => context.ui.notify(`/squad takes one of: ${usage}`, "error");
      await (actions.get(name) ?? refuse)(words, context);
    },
  });
  pi.registerCommand("team", {
    description: "Run `squads team`: spawn, task, dm, status, shutdown, ...",
    handler: (text, context) =>
      text.trim() === "panel"
        ? openPanel(context)
        : showCommand(["team", ...wordsOf(text.trim() || "status")], context),
  });
  pi.registerCommand("swarm", {
    description: "Have a team plan a goal and carry it out",
    handler: (text, context) => showTool("squad", { goal: text.trim(), confirm: true }, context),
  });
  const description = "Open the squads panel";
  pi.registerCommand("tw", { description, handler: (_text, context) => openPanel(context) });
  pi.registerShortcut("ctrl+q", { description, handler: openPanel });
}

// pi refuses a tool's name twice, and this file may be both the user's and the project's.
const loaded = Symbol.for("squads.extension");

export default async function (pi) {
  if (isAgent || globalThis[loaded]) {
    return;
  }
  globalThis[loaded] = true;
  pi.on("session_shutdown", () => delete globalThis[loaded]);
  addContext(pi);
  addCommands(pi, addWidget(pi));
  await addTools(pi);
}
