// The official SDK's client, for mcp.rs. It prints what it has connected to, and then calls a tool
// for each line of JSON that it reads, and prints the result.

import process from "node:process";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

const FIRST_WITHOUT_HANDSHAKE = "2026-07-28";

const [url, version] = process.argv.slice(2);
const mode = version < FIRST_WITHOUT_HANDSHAKE ? "legacy" : { pin: version };
const client = new Client({ name: "story", version: "1" }, { versionNegotiation: { mode } });
const headers = { Authorization: `Bearer ${process.env.HOLDBAY_TASK_TOKEN}` };
await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } }));

const { tools } = await client.listTools();
console.log(JSON.stringify({ version: client.getNegotiatedProtocolVersion(), tools: tools.map(({ name }) => name) }));

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(await client.callTool(JSON.parse(line))));
}
await client.close();
