// Expands the unchanged lines between hunks.

import { report } from "./api.js";
import { arrangeGroup } from "./layout.js";
import { all, announceRows, fetchMore, fileOf, indexOf } from "./rows.js";

/** @typedef {import("./rows.js").File} File */

const STEP = 20;

/** @type {Promise<unknown>} One request after another, since each changes what its gap still hides. */
let queue = Promise.resolve();

/** @param {HTMLElement} diff */
export function enableExpanding(diff) {
  diff.addEventListener("click", ({ target }) => {
    const button = target instanceof Element ? target.closest("[data-expand]") : null;
    const gap = button?.closest("tbody");
    if (button instanceof HTMLElement && gap) void expand(gap, button.dataset.expand);
  });
}

/**
 * Shows a line and its neighbours, if a gap hides it.
 * @param {File} file
 * @param {string} side
 * @param {number} line
 */
export function uncover(file, side, line) {
  return inTurn(async () => {
    for (const gap of all(file, ".gap")) {
      const [offset, count] = [line - Number(gap.dataset[side]), Number(gap.dataset.count)];
      if (offset >= 0 && offset < count) await show(gap, Math.max(0, offset - STEP / 2), Math.min(count, offset + STEP / 2));
    }
  });
}

/**
 * @param {HTMLElement} gap
 * @param {string} [way] `up` from the hunk below, `down` from the one above, or `all`
 */
function expand(gap, way) {
  return inTurn(async () => {
    const count = () => (gap.isConnected ? Number(gap.dataset.count) : 0);
    if (count() === 0) return;
    if (way === "up") await show(gap, Math.max(0, count() - STEP), count());
    else if (way === "down") await show(gap, 0, Math.min(STEP, count()));
    else while (count() > 0 && (await show(gap, 0, count())));
  });
}

/** @param {() => Promise<void>} work */
function inTurn(work) {
  queue = queue.then(work, work);
  return queue;
}

/**
 * @param {HTMLElement} gap
 * @param {number} start the first line to show, counted from the gap's first as 0
 * @param {number} end the one after the last
 * @returns {Promise<boolean>} whether any came
 */
async function show(gap, start, end) {
  const [file, first] = [fileOf(gap), Number(gap.dataset.new)];
  const range = { first: String(first + start), last: String(first + end - 1) };
  gap.ariaBusy = "true";
  try {
    const lines = (await fetchMore(`files/${indexOf(file)}/lines`, range)).querySelector("tbody");
    if (!lines?.rows.length) throw new Error("the file has no such lines; load the page again");
    report(gap);
    insert(gap, start, lines);
    announceRows(file);
    return true;
  } catch (error) {
    report(gap, error);
    return false;
  } finally {
    gap.ariaBusy = null;
  }
}

/**
 * @param {HTMLElement} gap
 * @param {number} start
 * @param {HTMLTableSectionElement} lines
 */
function insert(gap, start, lines) {
  const [end, count] = [start + lines.rows.length, Number(gap.dataset.count)];
  const hadFocus = gap.contains(document.activeElement);
  if (gap.closest(".split")) arrangeGroup(lines, true);
  if (start > 0 && end === count) {
    gap.after(lines);
    narrow(gap, 0, start);
  } else {
    if (start > 0) gap.before(narrow(/** @type {HTMLElement} */ (gap.cloneNode(true)), 0, start));
    gap.before(lines);
    narrow(gap, end, count);
  }
  // Its header named the hunk's first line, which is no longer the one below it.
  if (start > 0) lines.previousElementSibling?.querySelector(".heading")?.replaceChildren();
  if (hadFocus && document.activeElement === document.body) lines.querySelector("button")?.focus({ preventScroll: true });
}

/**
 * Leaves a gap standing for only some of its lines.
 * @param {HTMLElement} gap
 * @param {number} start
 * @param {number} end
 */
function narrow(gap, start, end) {
  const count = end - start;
  for (const side of ["old", "new"]) gap.dataset[side] = String(Number(gap.dataset[side]) + start);
  gap.dataset.count = String(count);
  gap.ariaBusy = null;
  gap.querySelector("[data-expand=all]")?.replaceChildren(`Show ${count} ${count === 1 ? "line" : "lines"}`);
  if (count === 0) gap.remove();
  return gap;
}
