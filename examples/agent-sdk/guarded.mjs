// Runs one prompt with the Claude Agent SDK, under sayso's guard:  node guarded.mjs "Tidy up the docs"
import { query } from "@anthropic-ai/claude-agent-sdk";

// The status 2 blocks the call if sayso is missing or crashes.
const guard = { type: "command", command: "sayso hook || { echo 'sayso gave no answer' >&2; exit 2; }" };

const options = {
  // Only the rules below count. Leave this out to add the user's and the project's.
  settingSources: [],
  settings: {
    permissions: {
      allow: ["Bash(touch *)"],
      ask: ["Bash(npm publish *)"],
      deny: ["Bash(git push --force *)", "Read(./.env)", "Edit(./vendor/**)"],
    },
    hooks: { PreToolUse: [{ hooks: [guard] }] },
  },
  permissionMode: "default",
  // What neither the rules nor the guard settle comes here, with the guard's reason if it has one.
  canUseTool: async (tool, input, { decisionReason }) => {
    console.log(`asked about ${tool}: ${decisionReason ?? "no rule allows it"}`);
    return { behavior: "deny", message: "Nobody is here to approve this." };
  },
};

for await (const message of query({ prompt: process.argv[2], options })) {
  if (message.type === "result") console.log(message.result);
}
