// Gives OpenCode squads' tools, and tells it about the project's squads, goals, learnings and teams.
// {{prelude}}

export const Squads = async ({ directory }) => {
  if (isAgent) {
    return {};
  }
  // Once a session: a system prompt that changed between turns would lose the prompt cache.
  const summaries = new Map();
  return {
    config: async (config) => {
      config.mcp ??= {};
      config.mcp.squads ??= { type: "local", command: [program, "mcp"] };
    },
    "experimental.chat.system.transform": async ({ sessionID }, { system }) => {
      if (!summaries.has(sessionID)) {
        summaries.set(sessionID, hook("session-start", directory));
      }
      const text = await summaries.get(sessionID);
      if (text) {
        system.push(text);
      }
    },
    "chat.message": async ({ sessionID }, { message, parts }) => {
      const text = await hook("prompt", directory);
      if (text && parts.length > 0) {
        // Parts are kept in the order of their ids.
        const id = `${parts.at(-1).id}s`;
        parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true });
      }
    },
  };
};
