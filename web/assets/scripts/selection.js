// The selected lines, and the button that starts a comment on them.

import { all, codeOf, fileOf } from "./rows.js";

/** @typedef {import("./rows.js").Cell} Cell */

/** @type {{ anchor: Cell, cursor: Cell } | null} both on one side of one file */
let selected = null;
let addressTimer = 0;

// One button follows the pointer and the cursor, where one for each line would double the page.
const commentButton = Object.assign(document.createElement("button"), {
  id: "comment-on-line",
  type: "button",
  ariaLabel: "Comment on this line",
  title: "Comment (c)",
});

/** The page of a viewer, or of a change that has ended, takes none. */
const takesComments = document.querySelector("#conversation [data-do=comment]") !== null;

/** The end of the selection that moves. */
export const cursor = () => selected?.cursor;

/** @param {HTMLElement} diff */
export function enableSelection(diff) {
  diff.addEventListener("click", ({ target, shiftKey }) => {
    const cell = target instanceof Element ? lineAt(target) : null;
    if (!cell) return;
    if (target === commentButton) {
      if (!cell.matches(".selected")) select(cell);
      comment();
    } else if (cell.contains(/** @type {Node} */ (target))) {
      if (shiftKey) extendTo(cell);
      else select(cell);
    }
  });
  diff.addEventListener("pointerover", ({ target }) => {
    const cell = target instanceof Element ? lineAt(target) : null;
    if (cell && document.activeElement !== commentButton) offerComment(cell);
  });
  diff.addEventListener("rows", paint);
}

/**
 * @param {Cell} anchor
 * @param {Cell} [end]
 */
export function select(anchor, end = anchor) {
  selected = { anchor, cursor: end };
  paint();
  offerComment(end);
  end.querySelector("button")?.focus({ preventScroll: true });
  const { side, start, end: last } = range(selected);
  const lines = start === last ? `${start}` : `${start}-${last}`;
  showAddress(`#${new URLSearchParams({ file: fileOf(anchor).dataset.path ?? "", [side]: lines })}`);
}

/**
 * A line that the selection's side lacks starts a new selection.
 * @param {Cell} cell
 */
export function extendTo(cell) {
  const anchor = selected?.anchor;
  const end = anchor && fileOf(anchor) === fileOf(cell) && onSide(cell, anchor.dataset.side);
  if (anchor && end) select(anchor, end);
  else select(cell);
}

export function deselect() {
  if (!selected) return;
  selected = null;
  paint();
  showAddress(location.pathname + location.search);
}

export function comment() {
  if (!selected || !takesComments) return;
  fileOf(selected.anchor).dispatchEvent(new CustomEvent("comment", { bubbles: true, detail: range(selected) }));
}

/** @type {(cell: Element, side?: string) => Cell | null} the same row's number on that side */
export const onSide = (cell, side) => cell.parentElement?.querySelector(`[data-side=${side}]`) ?? null;

/** @param {{ anchor: Cell, cursor: Cell }} selection */
function range({ anchor, cursor }) {
  const numbers = [anchor, cursor].map((cell) => Number(cell.dataset.line));
  return { side: anchor.dataset.side ?? "new", start: Math.min(...numbers), end: Math.max(...numbers) };
}

function paint() {
  for (const cell of all(document, ".diff .selected")) cell.classList.remove("selected");
  if (!selected) return;
  const { side, start, end } = range(selected);
  for (const cell of all(fileOf(selected.anchor), `td[data-side=${side}]`)) {
    const line = Number(cell.dataset.line);
    if (start <= line && line <= end) for (const part of [cell, codeOf(cell)]) part.classList.add("selected");
  }
}

/**
 * The line whose number or code something is in.
 * @param {Element} target
 * @returns {Cell | null}
 */
function lineAt(target) {
  const cell = target.closest(".diff td:is([data-line], .code)");
  const numbers = [cell, cell?.previousElementSibling, cell?.previousElementSibling?.previousElementSibling];
  const candidates = /** @type {Cell[]} */ (numbers.filter((it) => it?.matches("[data-line]") && (it === cell || codeOf(it) === cell)));
  // Unchanged code in one column has two numbers, and either may be the selected one.
  return (cell?.matches(".code") && candidates.find((it) => it.matches(".selected"))) || (candidates.at(0) ?? null);
}

/** @param {Cell} cell */
function offerComment(cell) {
  if (!takesComments) return;
  if (commentButton.parentElement !== codeOf(cell)) codeOf(cell).append(commentButton);
}

/** @param {string} address */
function showAddress(address) {
  // Browsers refuse to change it as often as a key repeats.
  clearTimeout(addressTimer);
  const before = location.href;
  addressTimer = setTimeout(() => location.href === before && history.replaceState(null, "", address), 150);
}
