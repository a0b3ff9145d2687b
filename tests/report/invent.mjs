// Lays out an invented project and a month of its transcripts: node invent.mjs HOME [--hostile]
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const [home, hostile] = process.argv.slice(2);
const project = join(home, "storefront");

/** @type {(path: string, text: string) => void} */
function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

let seed = 7;
/** @type {() => number} */
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
/** @type {<T>(items: T[]) => T} */
const pick = (items) => items[Math.floor(random() * items.length)];

const scripts = { test: "vitest run", lint: "eslint .", typecheck: "tsc --noEmit", build: "vite build", ship: "vite build && wrangler deploy" };
write(join(project, "package.json"), JSON.stringify({ scripts }));
const permissions = {
  allow: ["Bash(pnpm run build *)", "Bash(pnpm install)", "Bash(npx *)", "Bash(yarn test *)"],
  ask: ["Bash(git push *)"],
  deny: ["Read(.env)", "Bash(git push --force *)"],
};
write(join(project, ".claude/settings.json"), JSON.stringify({ permissions }, null, 2));
write(join(home, "design-system/.git/HEAD"), "");

/** @typedef {[weight: number, tool: string, inputs: object[], outcome: "asked" | "free" | "refused" | "denied"]} Habit */
/** @type {(...lines: string[]) => object[]} */
const commands = (...lines) => lines.map((command) => ({ command }));
/** @type {(...paths: string[]) => object[]} */
const files = (...paths) => paths.map((path) => ({ file_path: join(project, path) }));
/** @type {Habit[]} */
const habits = [
  [90, "Read", files("src/cart.ts", "src/checkout.ts", "README.md"), "free"],
  [50, "Bash", commands("git status", "git diff --stat", "ls src", "pnpm run build"), "free"],
  [46, "Bash", commands("pnpm test", "pnpm test src/cart.test.ts", "pnpm test -t coupon 2>&1 | tail -20"), "asked"],
  [34, "Edit", files("src/cart.ts", "src/checkout.ts", "src/pages/order.tsx"), "asked"],
  [22, "Bash", commands("pnpm run lint", "pnpm run lint --fix"), "asked"],
  [15, "Bash", commands("pnpm run typecheck 2>&1 | head -30"), "asked"],
  [12, "Bash", commands("git add src && git commit -m 'Round totals once'", "git commit -am 'Fix coupons'"), "asked"],
  [7, "WebFetch", [{ url: "https://vite.dev/config/" }, { url: "https://vite.dev/guide/" }], "asked"],
  [5, "mcp__tracker__get_ticket", [{}], "asked"],
  [4, "Read", files("../design-system/src/button.tsx"), "asked"],
  [10, "Bash", commands("git push", "git push -u origin coupons"), "asked"],
  [7, "Bash", commands("node -e 'console.log(0.1 + 0.2)'"), "asked"],
  [5, "Bash", commands("curl -s -u demo:correct-horse-battery https://staging.example.com/health"), "asked"],
  [4, "Bash", commands("rm -rf dist"), "asked"],
  [2, "Bash", commands("pnpm run ship"), "refused"],
  [1, "Edit", files("src/checkout.ts"), "refused"],
  [1, "Read", files(".env"), "denied"],
];
if (hostile) {
  const markup = `</code><img src="https://example.com/x" onerror="window.hacked=1"><script>window.hacked=1</script>`;
  habits.push([9, "Bash", commands(`pnpm test '${markup}'`, `git push '${markup}'`), "asked"], [3, markup, [{}], "refused"]);
}
const weighted = habits.flatMap((habit) => Array(habit[0]).fill(habit));
const decisions = {
  asked: { decision: "accept", source: "user_temporary" },
  free: { decision: "accept", source: "config" },
  refused: { decision: "reject", source: "user_reject" },
  denied: { decision: "reject", source: "config" },
};

for (let day = 2; day <= 31; day++) {
  const time = new Date(Date.UTC(2026, 2, day, 12));
  const calls = Math.floor(time.getUTCDay() % 6 ? 70 + random() * 110 : random() * 25);
  const inAutoMode = day >= 23 && day <= 27;
  const lines = Array.from({ length: calls }, (_, number) => {
    const [, name, inputs, outcome] = pick(weighted);
    const id = `toolu_${day}_${number}`;
    const classified = inAutoMode && outcome === "asked" && random() < 0.9;
    const permissionDecision = classified ? { ...decisions.free, reasonType: "classifier" } : decisions[outcome];
    const result = { type: "tool_result", tool_use_id: id, content: "", is_error: permissionDecision.decision === "reject" };
    return [
      { message: { content: [{ type: "tool_use", id, name, input: pick(inputs) }] }, cwd: project, timestamp: time },
      { message: { content: [result] }, permissionDecision },
    ];
  });
  const folder = join(home, ".claude/projects", project.replace(/[^a-zA-Z0-9]/g, "-"));
  write(join(folder, `${day}.jsonl`), lines.flat().map((line) => JSON.stringify(line) + "\n").join(""));
}
