// Shows the server's list of threads: in its section, in the diff, and on the findings' cards.

import { editors } from "./editor.js";
import { addressOf, fileAt, keepingStill, put, takeOut } from "./placement.js";

/** @typedef {import("./placement.js").Place} Place */

/** @type {{ node: HTMLDetailsElement, file: HTMLElement, place: Place }[]} */
let copies = [];
let refreshes = 0;

/** @type {(selector: string) => HTMLDetailsElement[]} */
const all = (selector) => [.../** @type {NodeListOf<HTMLDetailsElement>} */ (document.querySelectorAll(selector))];

/** The commit in one column of the diff. The left one may be none. */
export function commitOn(/** @type {string} */ side) {
  return document.getElementById("conversation")?.dataset[side];
}

/**
 * Loads the threads again, and leaves the rest of the page as it is.
 * @param {string} change
 * @param {Element | null} focus the section that must not move
 */
export async function refresh(change, focus) {
  const turn = ++refreshes;
  const old = commitOn("old");
  const query = new URLSearchParams({ new: commitOn("new") ?? "", ...(old && { old }) });
  const response = await fetch(`/changes/${change}/conversation?${query}`).catch(() => null);
  const fresh = new DOMParser().parseFromString((await response?.text()) ?? "", "text/html").getElementById("threads");
  if (!fresh) throw new Error("That is saved, but the comments could not be loaded again. Reload the page.");
  if (turn !== refreshes) return;
  keepingStill(focus, () => {
    const restore = rememberFolds();
    document.getElementById("threads")?.replaceWith(fresh);
    showThreads();
    restore();
  });
}

/** Returns what puts back the folds and the focus, for threads that are as resolved as they were. */
function rememberFolds() {
  const keyOf = (/** @type {HTMLElement} */ node) => `${node.dataset.thread} ${node.closest(".file") !== null}`;
  const before = new Map(all(".thread").map((node) => [keyOf(node), node]));
  const active = document.activeElement;
  return () => {
    for (const node of all(".thread")) {
      const earlier = before.get(keyOf(node));
      if (earlier?.className === node.className) node.open = earlier.open;
      if (earlier?.contains(active)) node.querySelector("summary")?.focus({ preventScroll: true });
    }
    showEditors();
    if (active instanceof HTMLTextAreaElement) active.focus({ preventScroll: true });
  };
}

export function showThreads() {
  for (const { node } of copies) takeOut(node);
  copies = all("#threads .thread[data-file]").flatMap((thread) => {
    const { file: path = "", column: side = "", start, end } = thread.dataset;
    const place = { path, side, ...(start && { start: Number(start), end: Number(end) }) };
    const file = fileAt(place);
    if (!file) return [];
    const node = /** @type {HTMLDetailsElement} */ (thread.cloneNode(true));
    node.open = !node.matches(".resolved");
    const link = { href: addressOf(file, place), className: "apart", textContent: "Show in the diff" };
    thread.querySelector(".tools")?.append(Object.assign(document.createElement("a"), link));
    put(node, file, place);
    return [{ node, file, place }];
  });
  countInHeaders();
  markSentFindings();
}

/** A file that is folded or ticked away still says that it has open threads. */
function countInHeaders() {
  for (const badge of all(".thread-count")) badge.remove();
  const open = copies.filter(({ node }) => !node.matches(".resolved"));
  for (const file of new Set(open.map((it) => it.file))) {
    const count = open.filter((it) => it.file === file).length;
    const textContent = count === 1 ? "1 open thread" : `${count} open threads`;
    const badge = Object.assign(document.createElement("span"), { className: "badge info thread-count", textContent });
    file.querySelector("summary > .facts")?.before(badge);
  }
}

/** @param {HTMLElement} changed a file whose rows were added or replaced */
export function showThreadsIn(changed) {
  for (const { node, file, place } of copies) if (file === changed) put(node, file, place);
  showEditors();
  markSentFindings();
}

/** An editor whose line or thread the page no longer has goes to the end of the conversation. */
export function showEditors() {
  for (const { subject, form } of editors.values()) {
    const { place, thread } = subject;
    const file = place && place.commit === commitOn(place.side) && fileAt(place);
    if (file) {
      put(form, file, place);
      continue;
    }
    const find = (/** @type {string} */ within) => all(`${within} .thread[data-thread="${thread?.id}"]`)[0];
    const home = (thread?.isInDiff && find(".file")) || find("#threads");
    const before = home?.querySelector(`[data-draft="${thread?.draft}"]`) ?? home?.querySelector(".tools");
    const loose = document.getElementById("editors");
    if (!before && form.parentElement !== loose) loose?.append(form);
    if (before && form.parentElement !== home) {
      before.before(form);
      form.classList.toggle("in-place", before.matches("[data-draft]"));
      home.open = true;
    }
  }
}

function markSentFindings() {
  for (const { dataset } of all("#threads .thread[data-finding]")) {
    for (const card of all(`[id="finding-${dataset.finding}"]`)) {
      card.querySelector(".sent")?.removeAttribute("hidden");
      card.querySelector("form.send")?.toggleAttribute("hidden", "awaitsAgent" in dataset);
    }
  }
}
