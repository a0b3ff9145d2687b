// @ts-check
// Drives `sayso serve` with both generations of the official TypeScript SDK, over stdio and HTTP.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import * as v2 from "@modelcontextprotocol/client";
import * as v2Stdio from "@modelcontextprotocol/client/stdio";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";

/** @typedef {{Client: any, Stdio: any, Http: any, elicit: any, options: object, gap: undefined[]}} Sdk */
/** @typedef {import("node:test").TestContext} TestContext */

/** @type {Record<string, Sdk>} */
const SDKS = {
  "2025-11-25": {
    Client,
    Stdio: StdioClientTransport,
    Http: StreamableHTTPClientTransport,
    elicit: ElicitRequestSchema,
    options: {},
    gap: [undefined],
  },
  "2026-07-28": {
    Client: v2.Client,
    Stdio: v2Stdio.StdioClientTransport,
    Http: v2.StreamableHTTPClientTransport,
    elicit: "elicitation/create",
    options: { versionNegotiation: { mode: { pin: "2026-07-28" } } },
    gap: [],
  },
};

/** @param {TestContext} context @param {Sdk} sdk @param {string} way @param {string} home */
async function transport(context, sdk, way, home) {
  const [command, env] = [String(process.env.SAYSO), { HOME: home, PATH: "/usr/bin:/bin" }];
  if (way === "stdio") return new sdk.Stdio({ command, args: ["serve", "--mode", "ask"], env });
  const server = spawn(command, ["serve", "--mode", "ask", "--http", "--port", "0"], { env });
  context.after(() => server.kill() && once(server, "exit"));
  const remarks = createInterface(server.stderr)[Symbol.asyncIterator]();
  const lastWord = async () => (await remarks.next()).value.split(" ").at(-1);
  const url = new URL(await lastWord());
  const headers = { Authorization: `Bearer ${readFileSync(await lastWord(), "utf8").trim()}` };
  return new sdk.Http(url, { requestInit: { headers } });
}

/** @param {() => boolean} holds */
async function eventually(holds) {
  while (!holds()) await sleep(20);
}

for (const [protocol, sdk] of Object.entries(SDKS)) {
  for (const way of ["stdio", "http"]) {
    test(`${protocol} over ${way}`, { timeout: 60_000 }, async (context) => {
      const home = mkdtempSync(`${tmpdir()}/sayso-`);
      const client = new sdk.Client({ name: "test", version: "1" }, { capabilities: { elicitation: {} }, ...sdk.options });
      let action = "decline";
      client.setRequestHandler(sdk.elicit, () => ({ action, content: { approve: true } }));
      context.after(() => client.close());
      await client.connect(await transport(context, sdk, way, home));
      context.after(() => rmSync(home, { recursive: true }));
      /** @type {(name: string, input: object, options?: object) => Promise<string>} */
      const call = async (name, input, options) =>
        (await client.callTool({ name, arguments: input }, ...sdk.gap, options)).content[0].text;
      /** @type {(command: string, options?: object) => Promise<string>} */
      const execute = (command, options) => call("execute_command", { command }, options);

      /** @type {{name: string, _meta?: Record<string, unknown>}[]} */
      const tools = (await client.listTools()).tools;
      const marked = tools.filter((tool) => tool._meta?.["anthropic/requiresUserInteraction"]);
      assert.deepEqual(marked.map((tool) => tool.name), ["approve_command", "set_permission_mode"]);
      assert.match(await execute("echo hello"), /^stdout:\nhello\n/);

      assert.match(await call("approve_command", { command: "touch made", approve: true }), /said no/);
      assert.equal(JSON.parse(await execute("touch made")).status, "needs_approval");
      action = "accept";
      assert.match(await call("approve_command", { command: "touch made", approve: true }), /approved/);
      await execute("touch made");
      assert.ok(existsSync(`${home}/made`));
      assert.match(await call("set_permission_mode", { mode: "allow_all" }), /ask → allow_all/);

      writeFileSync(`${home}/hang`, "echo $$ > pid; sleep 600 & wait");
      const cancel = new AbortController();
      let reports = 0;
      const hanging = execute("sh hang", { signal: cancel.signal, onprogress: () => reports++ });
      await eventually(() => reports >= 2 && existsSync(`${home}/pid`));
      assert.match(await execute("echo meanwhile"), /meanwhile/);
      cancel.abort();
      await assert.rejects(hanging);
      await eventually(() => !existsSync(`/proc/${readFileSync(`${home}/pid`, "utf8").trim()}/cwd`));
    });
  }
}
