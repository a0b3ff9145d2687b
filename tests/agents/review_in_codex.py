"""Trust the scratch home's hooks as a user's review does, with the hashes that Codex itself gives."""

import json
import subprocess
from pathlib import Path

codex = next(Path("/opt/packages/codex").glob("node_modules/@openai/codex-linux-*/vendor/*/bin/codex"))
messages = [
    {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "check", "version": "1"}}},
    {"method": "initialized"},
    {"id": 2, "method": "hooks/list", "params": {"cwds": [str(Path.cwd())]}},
]
with subprocess.Popen([codex, "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
    assert server.stdin and server.stdout
    print("\n".join(map(json.dumps, messages)), file=server.stdin, flush=True)
    reply = next(message for message in map(json.loads, server.stdout) if message.get("id") == 2)
    server.kill()

with (Path.home() / ".codex/config.toml").open("a") as config:
    for hook in reply["result"]["data"][0]["hooks"]:
        config.write(f'[hooks.state.{json.dumps(hook["key"])}]\ntrusted_hash = "{hook["currentHash"]}"\n')
