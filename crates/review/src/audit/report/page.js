
"use strict";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const copyOf = (row) => {
  const copy = row.cloneNode(true);
  copy.removeAttribute("id");
  return copy;
};

// A cell of the matrix opens its lines in a dialog.
const dialog = document.querySelector("dialog");
document.addEventListener("click", (event) => {
  const cell = event.target.closest("a[data-lines]");
  if (!cell) return;
  event.preventDefault();
  const rows = cell.dataset.lines.split(" ").map((number) => document.getElementById("l" + number));
  dialog.querySelector("h2").textContent = rows[0].cells[0].textContent;
  dialog.querySelector("tbody").replaceChildren(...rows.map((row) => {
    const copy = copyOf(row);
    copy.cells[0].textContent = row.closest("details").querySelector("summary").textContent;
    return copy;
  }));
  dialog.showModal();
});

// A principal's entry gets the lines of its groups when it is first opened.
document.addEventListener("toggle", ({ target: entry }) => {
  if (!entry.matches(".principal[open]") || entry.dataset.isFilled || entry.dataset.isPrinting) return;
  entry.dataset.isFilled = "yes";
  const body = entry.querySelector("tbody") ?? entry.appendChild(document.createElement("table")).createTBody();
  for (const link of all("p a", entry)) {
    body.append(...all("tr[id]", document.querySelector(link.hash)).map(copyOf));
  }
}, true);

// A link to a group opens its entry.
addEventListener("hashchange", () => document.getElementById(location.hash.slice(1))?.closest("details")?.setAttribute("open", ""));

// The search keeps the rows and the entries that have every word.
const search = document.getElementById("search");
let items, timer;
search.hidden = false;
search.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(() => {
    const heading = (item) => item.closest(".matrix")?.tHead.textContent ?? "";
    const catalog = (item) => item.closest(".catalog")?.firstChild.textContent ?? "";
    const words = (item) => all("td, th, summary, p", item).map((part) => part.textContent).join(" ");
    items ??= all(".rows tbody tr, .matrix tbody tr, .principal")
      .map((item) => [item, `${words(item)} ${catalog(item)} ${heading(item)}`.toLowerCase()]);
    const wanted = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    for (const [item, text] of items) item.hidden = !wanted.every((word) => text.includes(word));
    for (const part of all(".rows, .matrix, .more, .catalog, .list")) {
      part.hidden = !part.querySelector(part.matches(".list") ? ".principal:not([hidden])" : "tbody tr:not([hidden])");
      if (wanted.length > 0 && part.matches("details")) part.open = true;
    }
  }, 150);
});

// Paper has every part open. An entry then names its groups, and does not repeat their lines.
let opened = [];
addEventListener("beforeprint", () => {
  opened = all("details:not([open])");
  for (const part of opened) [part.dataset.isPrinting, part.open] = ["yes", true];
});
addEventListener("afterprint", () => {
  for (const part of opened) [part.dataset.isPrinting, part.open] = ["", false];
});
