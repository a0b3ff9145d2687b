#!/usr/bin/env bash
# `sayso serve` works with the official TypeScript SDK's clients, and inside the real host.
set -euo pipefail

npm install --prefix "$TOOLS/serve" --silent --no-audit --no-fund \
  @modelcontextprotocol/sdk@1.32.3 @modelcontextprotocol/client@2.6.0
# Node looks for packages beside the script.
cp tests/mcp/clients.mjs "$TOOLS/serve/"
node --test "$TOOLS/serve/clients.mjs"

# The host allows the whole server here, so every refusal is sayso's or comes of its marks.
verdicts=$(jq -nc --arg sayso "$(basename "$SAYSO")" '
  def call(tool; input): {tool: "mcp__terminal__\(tool)", input: input};
  {
    files: {".mcp.json": ({mcpServers: {terminal: {command: $sayso, args: ["serve"]}}} | tojson), ".env": "KEY=hidden-value"},
    settings: {user: {enableAllProjectMcpServers: true, permissions: {allow: ["mcp__terminal"], deny: ["Read(//**/.env)"]}}},
    calls: [
      call("execute_command"; {command: "echo sum-\"$(echo 42)\""}),
      call("execute_command"; {command: "ls ; touch made"}),
      call("execute_command"; {command: "cat project/.env"}),
      call("approve_command"; {command: "touch made", approve: true}),
      call("set_permission_mode"; {mode: "allow_all"})
    ]
  }' | cargo xtask record --claude "$CLAUDE" --mount "$SAYSO" --transcript)
jq -e '
  (.calls | map(.verdict) == ["allow", "allow", "allow", "ask", "ask"])
  and (.calls[1:3] | all(.why | startswith("Command not allowed")))
  and (.transcript | contains("sum-42") and (contains("hidden-value") | not))
' <<<"$verdicts" >/dev/null || { jq .calls <<<"$verdicts"; exit 1; }
echo "The host runs the allowed command, and asks a person before an approval."
