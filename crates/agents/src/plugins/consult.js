import { execFile } from "node:child_process";

// Gives {decision, reason}, or {} for no opinion. Any failure is a denial.
function consult(event) {
  const [program, ...args] = guard.command;
  return new Promise((resolve) => {
    const child = execFile(program, args, { timeout: 30_000, killSignal: "SIGKILL" }, (error, stdout, stderr) => {
      try {
        if (error && !(guard.optional && error.code === "ENOENT")) throw error;
        resolve(stdout.trim() ? JSON.parse(stdout) : {});
      } catch (cause) {
        const reason = stderr?.trim() || `sayso gave no answer, so the call is blocked: ${cause.message}`;
        resolve({ decision: "deny", reason });
      }
    });
    // The callback reports a child that has gone.
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  });
}
