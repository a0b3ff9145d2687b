export const Sayso = async ({ directory }) => {
  let servers = [];
  return {
    config: async (config) => {
      servers = Object.keys(config.mcp ?? {});
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      const call = { tool_name: tool, tool_input: args, tool_use_id: callID };
      const { decision, reason } = await consult({ ...call, cwd: directory, session_id: sessionID, servers });
      if (decision) throw new Error(reason);
    },
  };
};
