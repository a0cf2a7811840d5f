// What a person does with comments: writing, replying, resolving, and sending the drafts.

import { post, report, send } from "./api.js";
import { commitOn, refresh, showEditors, showThreads, showThreadsIn } from "./conversation.js";
import { forgetDraft } from "./drafts.js";
import { editors, isConfirmed, openEditor, restoreEditors } from "./editor.js";
import { pathOf } from "./placement.js";

/** @typedef {import("./editor.js").Subject} Subject */

/** @param {DOMStringMap} page */
export function enableComments({ change, shown }) {
  if (!change) return;
  /** @type {(name: string, handle: (target: HTMLElement, detail: any) => void) => void} */
  const on = (name, handle) =>
    document.addEventListener(name, (event) => {
      handle(/** @type {HTMLElement} */ (event.target), /** @type {CustomEvent} */ (event).detail);
    });
  on("rows", showThreadsIn);
  on("comment", (file, lines) => write(onLines(change, file, lines)));
  on("edited", countUnsent);
  on("saved", (_, section) => void update(change, section).catch(reportInBar));
  on("click", (target) => {
    if (target instanceof HTMLButtonElement && target.dataset.do) void press(change, target);
  });
  document.getElementById("unsent")?.addEventListener("submit", (event) => {
    event.stopPropagation();
    event.preventDefault();
    if (event.submitter instanceof HTMLButtonElement) void sendDrafts(change, Number(shown), event.submitter);
  });
  restoreEditors();
  showThreads();
  showEditors();
  countUnsent();
}

/**
 * @param {string} change
 * @param {HTMLElement} file
 * @param {{ side: string, start: number, end: number }} lines
 * @returns {Subject}
 */
function onLines(change, file, { side, start, end }) {
  const request = /** @type {const} */ ({ method: "POST", route: `/api/v1/changes/${change}/threads` });
  const commit = commitOn(side);
  if (!commit) {
    // After a rebase, the left column is an earlier revision replayed, which no commit holds.
    const place = { path: pathOf(file, "new"), side: "new", commit: commitOn("new") ?? "" };
    const label = `Comment on ${place.path} as a whole, since no revision has these very lines`;
    return { ...request, label, place, fields: { ...place, draft: true } };
  }
  const at = { path: pathOf(file, side), side, commit };
  return {
    ...request,
    label: `Comment on ${at.path}:${start === end ? start : `${start}-${end}`}${side === "old" ? ", as it was" : ""}`,
    place: { ...at, start, end },
    fields: { ...at, start_line: start, end_line: end, draft: true },
  };
}

/**
 * @param {Subject} subject
 * @param {string} [text]
 */
function write(subject, text) {
  const editor = openEditor(subject, text);
  showEditors();
  editor?.field.focus();
}

/**
 * @param {string} change
 * @param {HTMLButtonElement} button
 */
async function press(change, button) {
  const api = `/api/v1/changes/${change}`;
  const node = /** @type {HTMLElement} */ (button.closest(".thread, #conversation"));
  const { draft, text } = /** @type {HTMLElement | null} */ (button.closest("[data-draft]"))?.dataset ?? {};
  const thread = { id: node.dataset.thread ?? "", isInDiff: node.closest(".file") !== null, draft };
  const fields = { draft: true };
  switch (button.dataset.do) {
    case "comment":
      return write({ label: "Comment on the change as a whole", method: "POST", route: `${api}/threads`, fields });
    case "reply": {
      const route = `${api}/threads/${thread.id}/reply`;
      return write({ label: `Reply in thread ${thread.id}`, method: "POST", route, fields, thread });
    }
    case "edit":
      return write({ label: "Edit your draft", method: "PATCH", route: `${api}/drafts/${draft}`, thread }, text);
    case "delete":
      if (isConfirmed(button)) await carryOut(change, button, () => send("DELETE", `${api}/drafts/${draft}`));
      return;
    default:
      return carryOut(change, button, () => post(`${api}/threads/${thread.id}/${button.dataset.do}`, {}));
  }
}

/**
 * @param {string} change
 * @param {number} revision the one that the diff shows
 * @param {HTMLButtonElement} button
 */
function sendDrafts(change, revision, button) {
  const route = `/api/v1/changes/${change}/${button.value}`;
  return carryOut(change, button, async () => {
    if (button.value === "send-drafts") return post(route, {});
    // A message that was begun under the verdict goes along.
    const request = document.forms.namedItem("request");
    await post(route, { message: request?.querySelector("textarea")?.value, revision });
    if (request) forgetDraft(request);
    location.reload();
  });
}

/**
 * Makes a button's request, and then shows either the threads as they now are or what went wrong.
 * @param {string} change
 * @param {HTMLButtonElement} button
 * @param {() => Promise<unknown>} request resolves to nothing if the page is being left
 */
async function carryOut(change, button, request) {
  const owner = button.closest(".thread, #unsent");
  if (!owner || button.ariaBusy) return;
  button.ariaBusy = "true";
  report(owner);
  try {
    const section = owner.id === "unsent" ? null : button.closest(".file, #conversation");
    if (await request()) await update(change, section);
  } catch (error) {
    report(owner, error);
  }
  button.ariaBusy = null;
}

/**
 * @param {string} change
 * @param {Element | null} section
 */
async function update(change, section) {
  await refresh(change, section);
  countUnsent();
}

/** @param {unknown} error */
function reportInBar(error) {
  const bar = document.getElementById("unsent");
  bar?.removeAttribute("hidden");
  if (bar) report(bar, error);
}

function countUnsent() {
  const drafts = Number(document.getElementById("threads")?.dataset.drafts ?? 0);
  const unsaved = [...editors.values()].filter(({ field }) => field.value.trim() !== "").length;
  const count = `${drafts} unsent ${drafts === 1 ? "comment" : "comments"}`;
  const more = unsaved > 0 ? `, and ${unsaved} that you have yet to save` : "";
  const words = { "#unsent a": count + more, "#drafts-note span": count };
  for (const [selector, text] of Object.entries(words)) {
    const element = document.querySelector(selector);
    if (element && element.textContent !== text) element.textContent = text;
  }
  for (const id of ["unsent", "drafts-note"]) document.getElementById(id)?.toggleAttribute("hidden", drafts === 0);
}
