"use strict";
// Ticks, filters, and next and back. It sets only classes, checkboxes and plain text: no finding becomes markup.
const byId = (id) => document.getElementById(id);
const list = byId("findings");
const findings = [...list.querySelectorAll("li[data-note]")].map((row) => {
  const note = byId(row.dataset.note);
  const boxes = [row, note].flatMap((view) => [...view.querySelectorAll(".ticks input")]);
  return { key: row.dataset.key, kind: row.dataset.kind, edit: "edit" in row.dataset, row, note, boxes };
});
const byNote = new Map(findings.map((one) => [one.note.id, one]));
const owner = (element) => byNote.get(element.closest("[data-note]")?.dataset.note);
const storeKey = `codex-council:${list.dataset.session}`;
const copyLabel = byId("copy")?.textContent;
let marks = new Map(); // A finding's id, and "done" or "skip".
let kind = "";
let onlyLeft = false;
let current;

function load() {
  try {
    marks = new Map(JSON.parse(localStorage.getItem(storeKey)));
  } catch {
    // The browser forbids storage, so ticks last until the page is closed.
  }
  draw();
}

function mark(some, value) {
  for (const one of some.filter((one) => one.boxes.length)) {
    if (value) marks.set(one.key, value);
    else marks.delete(one.key);
  }
  try {
    localStorage.setItem(storeKey, JSON.stringify([...marks]));
  } catch {
    // As in load.
  }
  draw();
}

const isHandled = (one) => one.boxes.length > 0 && marks.has(one.key);
const isShown = (one) => (!kind || one.kind === kind) && !(onlyLeft && (isHandled(one) || !one.boxes.length));
const commands = () => [...document.querySelectorAll(".command:not([hidden])")].map((one) => one.textContent).join("\n");

function draw() {
  for (const one of findings) {
    for (const box of one.boxes) box.checked = marks.get(one.key) === box.value;
    one.row.classList.toggle("filtered", !isShown(one));
    for (const view of [one.row, one.note]) view.classList.toggle("handled", isHandled(one));
  }
  for (const button of list.querySelectorAll("[data-filter]")) {
    button.setAttribute("aria-pressed", button.dataset.filter === kind);
  }
  byId("only-left").setAttribute("aria-pressed", onlyLeft);
  byId("none-shown").hidden = findings.some(isShown);
  if (byId("bar")) {
    byId("done").textContent = byId("bar").querySelector("progress").value = findings.filter(isHandled).length;
  }
  if (byId("apply")) {
    for (const ids of document.querySelectorAll("[data-ids]")) {
      ids.textContent = ids.dataset.ids.split(",").filter((id) => marks.get(id) === "done").join(",");
      ids.parentElement.hidden = !ids.textContent;
    }
    byId("apply").classList.toggle("some", commands() !== "");
    byId("copy").hidden = commands() === "";
    byId("copy").textContent = copyLabel;
  }
}

function show(element) {
  element.closest("details")?.setAttribute("open", "");
  element.focus({ preventScroll: true });
  element.scrollIntoView();
}

function go(way) {
  if (way === "list") return show(current && isShown(current) ? current.row : list);
  const order = way === "next" ? findings : [...findings].reverse();
  const at = order.indexOf(current) + 1;
  const target = [...order.slice(at), ...order.slice(0, at)].find(isShown);
  show(target ? target.note : list);
}

async function copy() {
  try {
    await navigator.clipboard.writeText(commands());
    byId("copy").textContent = byId("copy").dataset.copied;
  } catch {
    byId("apply").scrollIntoView({ block: "center" });
    getSelection().selectAllChildren(byId("commands"));
  }
}

function filter(newKind, newOnlyLeft) {
  [kind, onlyLeft] = [newKind, newOnlyLeft];
  draw();
}

const toggle = (value) => current && mark([current], marks.get(current.key) === value ? "" : value);
const keys = new Map([
  ["j", () => go("next")],
  ["k", () => go("back")],
  ["l", () => go("list")],
  ["x", () => toggle("done")],
  ["s", () => toggle("skip")],
]);

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || !keys.has(event.key)) return;
  event.preventDefault();
  keys.get(event.key)();
});
document.addEventListener("focusin", ({ target }) => {
  current = owner(target) ?? current;
});
document.addEventListener("change", ({ target }) => mark([owner(target)], target.checked ? target.value : ""));
document.addEventListener("click", (event) => {
  const control = event.target.closest("a, button, input");
  if (!control) return;
  current = owner(control) ?? current; // Safari gives a clicked link no focus.
  if (control.dataset.go) {
    event.preventDefault();
    go(control.dataset.go);
  } else if (control.closest(".tally")) filter("", false);
  else if ("filter" in control.dataset) filter(control.dataset.filter, onlyLeft);
  else if (control.id === "only-left") filter(kind, !onlyLeft);
  else if (control.id === "tick-all") mark(findings.filter((one) => one.edit && isShown(one) && !isHandled(one)), "done");
  else if (control.id === "copy") copy();
});
addEventListener("storage", load); // The same page in another tab.
addEventListener("pageshow", load); // After the browser has restored its own idea of the checkboxes.
document.documentElement.classList.add("live");
load();
