export default function (pi) {
  pi.on("tool_call", async ({ toolName, toolCallId, input }, { cwd, hasUI, ui, sessionManager }) => {
    const call = { tool_name: toolName, tool_input: input, tool_use_id: toolCallId };
    const { decision, reason } = await consult({ ...call, cwd, session_id: sessionManager.getSessionId(), hasUI });
    if (decision === "ask" && (await ui.confirm("Allow this call?", reason))) return;
    if (decision) return { block: true, reason };
  });
}
