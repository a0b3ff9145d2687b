"use strict";

/** @type {(selector: string) => HTMLElement[]} */
const all = (selector) => [...document.querySelectorAll(selector)];
const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const announcement = document.getElementById("announcement");

for (const control of all("[data-scripted]")) control.hidden = false;

const rows = all(".row").map((row) => ({ row, text: row.textContent.toLowerCase() }));
function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { row, text } of rows) row.hidden = !words.every((word) => text.includes(word));
  for (const note of all(".empty")) note.textContent = words.length ? "Nothing matches the filter." : note.dataset.text;
  announcement.textContent = `${rows.filter(({ row }) => !row.hidden).length} of ${rows.length} rows shown`;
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

for (const button of all("[data-copy]")) {
  const label = button.textContent;
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(button.dataset.copy);
      announcement.textContent = button.textContent = "Copied";
      setTimeout(() => (button.textContent = label), 1500);
    } catch {
      // Browsers give no clipboard to a page that is served over plain HTTP.
      prompt("Copy this:", button.dataset.copy);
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
