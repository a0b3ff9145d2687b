"use strict";

/** @type {(selector: string) => HTMLElement[]} */
const all = (selector) => [...document.querySelectorAll(selector)];
const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const announcement = document.getElementById("announcement");

for (const control of all("[data-scripted]")) control.hidden = false;

/** @type {(row: HTMLElement) => {row: HTMLElement, text: string, heading: string}} */
const indexed = (row) => ({
  row,
  text: [...row.children].map((cell) => (cell.matches("button") ? "" : cell.textContent)).join(" ").toLowerCase(),
  heading: (row.querySelector("summary") ?? row).textContent.toLowerCase(),
});
const sections = all("section").map((section) => ({
  section,
  link: document.querySelector(`nav a[href="#${section.id}"]`),
  rows: [...section.querySelectorAll(".row")].map(indexed),
}));

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  /** @type {(text: string) => boolean} */
  const matches = (text) => words.every((word) => text.includes(word));
  let found = 0;
  for (const { section, link, rows } of sections) {
    for (const { row, text, heading } of rows) {
      row.hidden = !matches(text);
      // A match among a row's calls would be out of sight.
      row.querySelector("details")?.toggleAttribute("open", !row.hidden && !matches(heading));
    }
    const count = rows.filter(({ row }) => !row.hidden).length;
    link.hidden = section.hidden = words.length > 0 && count === 0;
    link.querySelector(".count").textContent = count.toLocaleString("en");
    found += count;
  }
  const count = `${found.toLocaleString("en")} ${found === 1 ? "match" : "matches"}`;
  document.getElementById("matches").textContent = words.length ? count : "";
  document.body.classList.toggle("filtering", words.length > 0);
  if (words.length) document.getElementById("lists").scrollIntoView();
}
filter.addEventListener("input", applyFilter);

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== filter && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    filter.focus();
  } else if (event.key === "Escape" && filter.value) {
    filter.value = "";
    applyFilter();
  }
});

let fading = 0;
for (const button of all("[data-copy]")) {
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(button.dataset.copy);
      announcement.textContent = `Copied ${button.dataset.what}`;
      clearTimeout(fading);
      fading = setTimeout(() => (announcement.textContent = ""), 5000);
    } catch {
      // Browsers give no clipboard to a page that is served over plain HTTP.
      prompt(`Copy ${button.dataset.what}:`, button.dataset.copy);
    }
  });
}

document.getElementById("theme").addEventListener("click", () => {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
});

// The chart is one stop for Tab; arrow keys move within it.
const days = all(".day");
days.forEach((day, index) => {
  const show = () => (document.getElementById("reading").textContent = day.getAttribute("aria-label"));
  day.addEventListener("focus", show);
  day.addEventListener("pointerenter", show);
  day.addEventListener("keydown", (event) => {
    const next = days[{ ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: days.length - 1 }[event.key]];
    if (!next) return;
    event.preventDefault();
    for (const other of days) other.tabIndex = other === next ? 0 : -1;
    next.focus();
  });
});
