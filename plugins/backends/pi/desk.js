// pi has no MCP. This asks a team's desk for its tools, and makes each a tool of pi's.
import { closeSync, openSync } from "node:fs";
import { createConnection } from "node:net";
import { basename, dirname } from "node:path";

// A socket's path may be longer than an address can be.
async function connect(path) {
  const folder = openSync(dirname(path), "r");
  try {
    return await new Promise((resolve, reject) => {
      const socket = createConnection(`/proc/self/fd/${folder}/${basename(path)}`);
      socket.on("connect", () => resolve(socket)).on("error", reject);
    });
  } finally {
    closeSync(folder);
  }
}

function clientOn(socket) {
  const waiting = new Map();
  let count = 0;
  let unfinished = "";

  const receive = (line) => {
    const { id, result, error } = JSON.parse(line);
    const request = waiting.get(id);
    waiting.delete(id);
    if (error) {
      request?.reject(new Error(error.message));
    } else {
      request?.resolve(result);
    }
  };
  socket.setEncoding("utf8").on("data", (text) => {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop();
    try {
      lines.filter((line) => line.trim()).forEach(receive);
    } catch {
      socket.destroy();
    }
  });
  const gone = () => new Error("The team's desk has closed.");
  socket.on("close", () => waiting.forEach(({ reject }) => reject(gone())));

  const send = (message) => socket.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request = (method, params) =>
    new Promise((resolve, reject) => {
      if (socket.destroyed) {
        throw gone();
      }
      waiting.set(++count, { resolve, reject });
      send({ id: count, method, params });
    });
  return { send, request };
}

// Returns their names, which have the server's in front, as in other assistants.
export async function registerDeskTools(pi, path) {
  const { send, request } = clientOn(await connect(path));
  await request("initialize", {
    protocolVersion: "2025-06-18",
    capabilities: {},
    clientInfo: { name: "squads-pi", version: "1" },
  });
  send({ method: "notifications/initialized" });
  const { tools } = await request("tools/list", {});

  return tools.map((tool) => {
    const name = `squads_${tool.name}`;
    pi.registerTool({
      name,
      label: tool.name,
      description: tool.description ?? "",
      parameters: tool.inputSchema,
      async execute(_id, input) {
        const result = await request("tools/call", { name: tool.name, arguments: input });
        if (result.isError) {
          throw new Error(result.content.map((part) => part.text ?? "").join("\n"));
        }
        return { content: result.content, details: {} };
      },
    });
    return name;
  });
}
