// pi has no permissions and no budget. This has it ask squads, through the dialogs of rpc mode,
// before each shell command and each model call. An empty answer is a yes.
import { readFileSync } from "node:fs";

import { registerDeskTools } from "./desk.js";

async function refusal(context, question, detail = "") {
  // pi queues its events. Those before this question must be written first.
  await new Promise((resolve) => setImmediate(resolve));
  return (await context.ui.input(`squads:${question}`, detail)) ?? "Nobody answered.";
}

async function setUpTools(pi) {
  const { SQUADS_PI_DESK: desk, SQUADS_PI_TOOLS: only } = process.env;
  let ofDesk = [];
  let trouble;
  try {
    ofDesk = desk ? await registerDeskTools(pi, desk) : [];
  } catch (error) {
    trouble = error;
  }
  pi.on("session_start", (_event, context) => {
    // --tools would shut out the desk's, whose names are not known before.
    if (only) {
      pi.setActiveTools([...only.split(","), ...ofDesk]);
    }
    if (trouble) {
      context.ui.notify(`squads:the team's tools are missing: ${trouble.message}`);
    }
  });
}

export default async function (pi) {
  await setUpTools(pi);

  // --append-system-prompt would displace the user's own APPEND_SYSTEM.md.
  const briefing = readFileSync(process.env.SQUADS_PI_BRIEFING, "utf8");
  pi.on("before_agent_start", ({ systemPrompt }) => ({
    systemPrompt: briefing ? `${systemPrompt}\n\n${briefing}` : systemPrompt,
  }));

  pi.on("tool_call", async ({ toolName, input }, context) => {
    const reason = toolName === "bash" && (await refusal(context, "shell", input.command));
    return reason ? { block: true, reason } : undefined;
  });

  // A call that may not be made is never answered: pi's input is closed instead.
  pi.on("context", async (_event, context) => {
    await refusal(context, "call");
  });

  pi.on("session_before_compact", async (_event, context) => ({
    cancel: Boolean(await refusal(context, "compact")),
  }));
}
