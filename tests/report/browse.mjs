// Drives the page of `invent.mjs --hostile` in Chromium: node browse.mjs NPM_PREFIX PAGE
import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [prefix, file] = process.argv.slice(2);
const puppeteer = createRequire(join(prefix, "index.js"))("puppeteer-core");
const args = ["--no-sandbox", "--host-resolver-rules=MAP * ~NOTFOUND"];
const browser = await puppeteer.launch({ executablePath: "/usr/bin/chromium", args, pipe: true });
const address = pathToFileURL(file).href;

try {
  const page = await browser.newPage();
  /** @type {string[]} */
  const trouble = [];
  page.on("request", (request) => request.url() === address || request.url().startsWith("data:") || trouble.push(request.url()));
  page.on("console", (message) => trouble.push(message.text()));
  page.on("pageerror", (error) => trouble.push(error.message));
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "light" }]);
  await page.goto(address);

  /** @type {() => Promise<string[]>} */
  const shownRows = () => page.$$eval(".row", (rows) => rows.filter((row) => row.checkVisibility()).map((row) => row.textContent));
  /** @type {(selector: string) => Promise<void>} */
  const tabTo = async (selector) => {
    for (let presses = 0; !(await page.$(`${selector}:focus`)); presses++) {
      assert.ok(presses < 100, `Tab does not reach ${selector}`);
      await page.keyboard.press("Tab");
    }
  };
  /** @type {(selector: string) => Promise<boolean>} */
  const isInView = (selector) =>
    page.$eval(selector, (element) => element.getBoundingClientRect().top >= 0 && element.getBoundingClientRect().bottom <= innerHeight);
  /** @type {() => Promise<string>} */
  const background = () => page.$eval("body", (body) => getComputedStyle(body).backgroundColor);

  // Hostile text stays text, and secrets stay out.
  const everything = await shownRows();
  assert.ok(everything.some((row) => row.includes("<script>window.hacked=1</script>")));
  assert.deepEqual(await page.evaluate(() => [window.hacked ?? 0, document.images.length, document.scripts.length]), [0, 0, 1]);
  assert.ok(everything.join().includes("staging.example.com") && !(await page.content()).includes("correct-horse"));

  // The theme follows the system until the button says otherwise.
  const light = await background();
  await page.emulateMediaFeatures([{ name: "prefers-color-scheme", value: "dark" }]);
  assert.notEqual(await background(), light);
  await tabTo("#theme");
  await page.keyboard.press("Enter");
  assert.equal(await background(), light);

  await tabTo(".day");
  await page.keyboard.press("ArrowRight");
  assert.match(await page.$eval("#reading", (reading) => reading.textContent), /^Mar 3, 2026: \d+ calls, really asked \d+/);

  await page.keyboard.press("/");
  await page.keyboard.type("LINT pnpm");
  const filtered = await shownRows();
  assert.ok(filtered.length > 0 && filtered.length < everything.length && filtered.every((row) => row.includes("lint")));
  assert.match(await page.$eval("#matches", (count) => count.textContent), new RegExp(`^${filtered.length} match`));
  assert.ok(await isInView(".row:not([hidden])"), "the first match is out of sight");

  await tabTo("#causes summary");
  await page.keyboard.press("Enter");
  assert.ok(await page.$eval("#causes details[open] .example", (example) => example.checkVisibility()));
  await page.evaluate(() => (navigator.clipboard.writeText = async (text) => (window.copied = text)));
  await tabTo(".row button");
  await page.keyboard.press("Enter");
  assert.deepEqual(JSON.parse(await page.evaluate(() => window.copied)), { permissions: { allow: ["Bash(pnpm run lint *)"] } });
  assert.match(await page.$eval("#announcement", (note) => note.textContent), /for \.claude\/settings\.local\.json$/);
  assert.ok(!(await page.$eval("#causes button", (all) => all.dataset.copy)).includes("mcp__"), "a rule for review is copied unmarked");
  await page.keyboard.press("Escape");
  assert.equal((await shownRows()).length, everything.length);

  await page.setViewport({ width: 375, height: 700 });
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "a phone scrolls sideways");
  await page.$eval("#denied", (section) => section.scrollIntoView());
  assert.ok(await isInView("nav"), "a phone loses the navigation");

  await page.setJavaScriptEnabled(false);
  await page.reload();
  assert.equal((await shownRows()).length, everything.length);
  assert.deepEqual(trouble, []);
  console.log(`The page holds: ${everything.length} rows, no outside request.`);
} finally {
  await browser.close();
}
