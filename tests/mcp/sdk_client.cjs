// sdk_client.cjs PLAN: runs that plan through `squads mcp` with the official MCP client.
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");

async function main() {
  const client = new Client({ name: "test", version: "1" });
  const faults = [];
  client.onerror = (error) => faults.push(error.message);
  await client.connect(
    new StdioClientTransport({ command: "squads", args: ["mcp"], env: process.env }),
  );
  await client.ping();
  const { tools } = await client.listTools();
  const call = async (name, input) =>
    (await client.callTool({ name, arguments: input })).content[0].text;

  // The server is asked before the project has a journal, and must see the one that is then made.
  const before = await call("squad_status");
  await call("squad", JSON.parse(process.argv[2]));
  let status;
  while ((status = await call("squad_status")).split("\n")[0].includes("[running]")) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  const unknown = await call("nothing").catch((error) => error.code);
  await client.close();
  console.log(JSON.stringify({ tools, before, status, unknown, faults }));
}

main();
