#!/usr/bin/env bash
# The guard holds in pinned releases of the other agents, and in the Agent SDK's example.
set -euo pipefail

packages=$TOOLS/agents
releases=(
  codex @openai/codex@0.177.4
  gemini @google/gemini-cli@0.72.0
  copilot @github/copilot@1.0.102
  opencode opencode-ai@1.19.5
  qwen @qwen-code/qwen-code@0.35.1
  pi @earendil-works/pi-coding-agent@1.12.0
  sdk @anthropic-ai/claude-agent-sdk@0.3.358
)

# Qwen Code and pi need a newer Node.js than Debian's.
[ -x "$packages/node/bin/node" ] || micromamba create -qy -p "$packages/node" -c conda-forge nodejs=24
printf "$packages/%s\n%s\n" "${releases[@]}" | PATH=$packages/node/bin:$PATH \
  xargs -d '\n' -n 2 -P 3 npm install --silent --no-audit --no-fund --ignore-scripts --prefix

python3 tests/agents/check.py --sayso "$SAYSO" --drivers "$SHARED/tools/agents" --packages "$packages"
