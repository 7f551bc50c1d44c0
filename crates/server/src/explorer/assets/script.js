// What the pages cannot do with links and forms alone. All HTML that it inserts comes from this server's templates.
"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];

/** Calls `handle` for each event of a type that happens in an element matching the selector. */
function on(type, selector, handle) {
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });
}

/** Fills an element with a part of a page. Of several answers for one element, that of the last request wins. */
async function load(element, address) {
  element.dataset.loading = address;
  const response = await fetch(address).catch(() => null);
  const html = response?.ok ? await response.text() : null;
  if (element.dataset.loading !== address) return;
  if (html === null) element.textContent = "This could not be loaded. Reload the page to try again.";
  else element.innerHTML = html;
  delete element.dataset.loading;
}

// The theme is set before the page is drawn, so that it does not flash.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
on("click", "#theme-switch", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  localStorage.theme = document.documentElement.dataset.theme = (localStorage.theme ?? system) === "dark" ? "light" : "dark";
});

// The tree
on("click", ".toggle", (button) => {
  const [list, opens] = [button.parentElement.querySelector("ul"), button.ariaExpanded !== "true"];
  [button.ariaExpanded, list.hidden] = [String(opens), !opens];
  if (button.dataset.branch && !list.children.length) load(list, button.dataset.branch);
});
on("keydown", ".tree li", (item, event) => {
  const links = all(".tree a.row").filter((link) => link.offsetParent);
  const [position, toggle] = [links.indexOf(item.querySelector("a.row")), item.querySelector(":scope > .toggle")];
  if (event.key === "ArrowDown") links[position + 1]?.focus();
  else if (event.key === "ArrowUp") links[position - 1]?.focus();
  else if (event.key === (toggle?.ariaExpanded === "true" ? "ArrowLeft" : "ArrowRight")) toggle?.click();
  else return;
  event.preventDefault();
});

// Forms
const suggest = (input) => load(input.list, `${input.dataset.suggest}?${new URLSearchParams({ q: input.value })}`);
on("focusin", "[data-suggest]", suggest);
on("input", "[data-suggest]", suggest);
on("input", "[data-updates]", (input) => {
  const part = document.getElementById(input.dataset.updates);
  const value = part.querySelector("input")?.value ?? "";
  load(part, `${part.dataset.source}?${new URLSearchParams({ [input.name]: input.value, value })}`);
});
on("input", "[data-ticks-on-edit]", (field) => (field.parentElement.querySelector("[type=checkbox]").checked = true));
on("click", "[data-ticks-all]", (button) => all("[type=checkbox]", button.form).forEach((box) => (box.checked = true)));
on("submit", "form", (_, { submitter }) => {
  if (submitter?.dataset.waits) submitter.textContent = submitter.dataset.waits;
});

// A disabled link shows its reason when it has the focus. Its title does so for the mouse.
on("focusin", ".button[data-reason]", (link) => {
  const tip = Object.assign(document.createElement("div"), { className: "reason", role: "tooltip", textContent: link.dataset.reason });
  const place = link.getBoundingClientRect();
  document.body.append(tip);
  tip.style.top = `${place.bottom + 6}px`;
  tip.style.right = `${Math.max(8, innerWidth - place.right)}px`;
  link.addEventListener("blur", () => tip.remove(), { once: true });
});

document.addEventListener("click", ({ target }) => all(".menu[open]").forEach((menu) => (menu.open = menu.contains(target))));
document.addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("input, textarea, select");
  if (event.key === "Escape") all(".menu[open] summary").forEach((summary) => (summary.click(), summary.focus()));
  else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) document.querySelector("[data-runs]")?.click();
  else if (event.key === "/" && !isTyping) {
    event.preventDefault();
    document.getElementById("search-box")?.focus();
  }
});

// A dialog, and each click in the graph, is a new page. So the scroll position and the focus are carried over.
on("click", "[data-opens-dialog]", (link) => (sessionStorage.opener = link.getAttribute("href")));
const pageKey = () => `${location.pathname} ${new URLSearchParams(location.search).get("tab")}`;
addEventListener("pagehide", () => {
  const [main, tree] = ["main", ".tree"].map((selector) => document.querySelector(selector)?.scrollTop ?? 0);
  sessionStorage.place = JSON.stringify({ page: pageKey(), main, tree });
});

function restorePlace() {
  const [place, main, tree] = [JSON.parse(sessionStorage.place ?? "{}"), document.querySelector("main"), document.querySelector(".tree")];
  tree?.scrollTo(0, place.tree ?? 0);
  tree?.querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
  const hasNotice = main.querySelector(":scope > .notice[role=status]");
  if (place.page === pageKey() && !hasNotice && !location.hash && !/after=|from=/.test(location.search)) main.scrollTo(0, place.main);
  const dialog = document.querySelector("dialog");
  if (dialog) {
    dialog.removeAttribute("open");
    dialog.showModal();
    dialog.querySelector("input:not([type=hidden]), textarea, button.primary")?.focus();
    dialog.addEventListener("cancel", () => dialog.querySelector("[data-closes-dialog]").click());
  } else {
    const opener = all("[data-opens-dialog]").find((link) => link.getAttribute("href") === sessionStorage.opener);
    (opener?.closest(".menu")?.querySelector("summary") ?? opener)?.focus({ preventScroll: true });
    delete sessionStorage.opener;
  }
}

/** Lets the lineage graph be panned and zoomed, by changing the part of it that is shown. */
function makeMovable(svg) {
  const view = svg.viewBox.baseVal;
  const whole = { x: view.x, y: view.y, width: view.width, height: view.height };
  const pixel = () => 1 / svg.getScreenCTM().a;
  const pan = (right, down) => Object.assign(view, { x: view.x + right * pixel(), y: view.y + down * pixel() });
  const zoom = (factor, { x, y } = { x: view.x + view.width / 2, y: view.y + view.height / 2 }) => {
    if ((factor < 1 && pixel() < 0.35) || (factor > 1 && pixel() > 12)) return;
    Object.assign(view, { x: x + (view.x - x) * factor, y: y + (view.y - y) * factor, width: view.width * factor, height: view.height * factor });
  };
  // A small graph is shown at its natural size, and not blown up.
  const fit = () => (Object.assign(view, whole), pixel() < 1 && zoom(1 / pixel()));
  fit();
  // A graph that would be too small to read starts at the object that the page is about.
  if (pixel() > 1.5) {
    const { e: x, f: y } = svg.querySelector(".subject").transform.baseVal[0].matrix;
    zoom(1.25 / pixel());
    Object.assign(view, { x: x + 105 - view.width / 2, y: y + 60 - view.height / 2 });
  }

  svg.addEventListener("wheel", (event) => {
    event.preventDefault();
    zoom(Math.exp(event.deltaY / 600), new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM().inverse()));
  }, { passive: false });
  let last;
  svg.addEventListener("pointerdown", (event) => event.target.closest("a") || svg.setPointerCapture((last = event).pointerId));
  svg.addEventListener("pointermove", (event) => {
    if (!svg.hasPointerCapture(event.pointerId)) return;
    pan(last.clientX - event.clientX, last.clientY - event.clientY);
    last = event;
  });
  svg.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: [-40, 0], ArrowRight: [40, 0], ArrowUp: [0, -40], ArrowDown: [0, 40] }[event.key];
    const factor = { "+": 0.8, "=": 0.8, "-": 1.25 }[event.key];
    if (step) pan(...step);
    else if (factor) zoom(factor);
    else return;
    event.preventDefault();
  });
  on("click", "[data-zoom]", (button) => (Number(button.dataset.zoom) ? zoom(Number(button.dataset.zoom)) : fit()));
}

document.addEventListener("DOMContentLoaded", () => {
  restorePlace();
  all("[data-load]").forEach((element) => load(element, element.dataset.load));
  all(".graph > svg").forEach(makeMovable);
});
