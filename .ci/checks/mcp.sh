#!/usr/bin/env bash
# `sayso mcp` lists the reference servers, and the real host obeys the rules that it writes.
set -euo pipefail

npm install --prefix "$TOOLS/mcp" --silent --no-audit --no-fund \
  @modelcontextprotocol/server-filesystem@2026.8.31 @modelcontextprotocol/server-everything@2026.8.31
bin=$TOOLS/mcp/node_modules/.bin
scratch=$(mktemp -d)
remote=
trap '[ -z "$remote" ] || kill "$remote"; rm -rf "$scratch"' EXIT
mkdir -p "$scratch"/{.claude,reference,odd}
echo '{"enableAllProjectMcpServers": true}' >"$scratch/.claude/settings.json"

sayso_mcp() { env -i HOME="$scratch" PATH="$PWD/tests/mcp:$PATH" "$SAYSO" mcp --timeout 60000 "$@"; }
expect() { jq -e "$2" "$1" >/dev/null || { echo "not true: $2"; cat "$1"; exit 1; }; }

# The reference server takes a port but no address, so it is held to loopback from outside.
port=$(python3 -c 'import socket; s = socket.socket(); s.bind(("127.0.0.1", 0)); print(s.getsockname()[1])')
loopback='import net from "node:net"; const { listen } = net.Server.prototype;
  net.Server.prototype.listen = function (port, done) { return listen.call(this, port, "127.0.0.1", done); };'
PORT=$port node --import "data:text/javascript,$loopback" "$bin/mcp-server-everything" streamableHttp >"$scratch/log" 2>&1 &
remote=$!
for _ in $(seq 300); do grep -q listening "$scratch/log" && break || sleep 0.2; done

jq -n --arg bin "$bin" --arg url "http://127.0.0.1:$port/mcp" '{mcpServers: {
  files: {command: "\($bin)/mcp-server-filesystem", args: ["."]},
  everything: {command: "\($bin)/mcp-server-everything"},
  remote: {type: "http", url: $url}}}' >"$scratch/reference/.mcp.json"
sayso_mcp --cwd "$scratch/reference" --write >"$scratch/rules.json"
expect "$scratch/rules.json" '["mcp__files__read_text_file", "mcp__everything__echo"] - .permissions.allow == []'
expect "$scratch/rules.json" '["mcp__files__write_file", "mcp__files__create_directory"] - .permissions.ask == []'
expect "$scratch/rules.json" '[.permissions[][] | split("__")] | map(select(.[1] == "remote")[2]) == map(select(.[1] == "everything")[2])'
sayso_mcp --cwd "$scratch/reference" --check

jq -n '{mcpServers: (["plain", "odd name.v2", "a__b", "é😀x", "trail_"]
  | map({(.): {command: "odd-names.py"}}) | add)}' >"$scratch/odd/.mcp.json"
sayso_mcp --cwd "$scratch/odd" --write >/dev/null 2>&1
# Each rule is called as a tool. A name that the host spells otherwise would come back as denied.
jq -c --rawfile servers "$scratch/odd/.mcp.json" '{
  files: {".mcp.json": $servers},
  settings: {local: ., user: {enableAllProjectMcpServers: true}},
  calls: [.permissions[][] | {tool: ., input: {}}]}' "$scratch/odd/.claude/settings.local.json" |
  cargo xtask record --claude "$CLAUDE" --mount tests/mcp/odd-names.py >"$scratch/verdicts.json"
expect "$scratch/verdicts.json" '.calls | length == 35 and all(.verdict == if .tool | test("read") then "allow" else "ask" end)'
echo "The host agrees with all 35 rules."
