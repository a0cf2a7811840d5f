// Moves through a diff by keyboard.

import { openFile } from "./files.js";
import { bindKeys } from "./keys.js";
import { switchLayout } from "./layout.js";
import { all, fileOf, files, topFile } from "./rows.js";
import { comment, cursor, deselect, extendTo, onSide, select } from "./selection.js";
import { focusFilter } from "./tree.js";

/** @typedef {import("./rows.js").Cell} Cell */
/** @typedef {import("./rows.js").File} File */

/** How far down the window a file's sticky header reaches, in pixels. */
const HEADER = 44;

export function bindDiffKeys() {
  bindKeys([
    { key: "j", does: "Next line", run: () => void step(1, lines) },
    { key: "k", does: "Previous line", run: () => void step(-1, lines) },
    { key: "J", does: "Next change", run: () => void step(1, changes) },
    { key: "K", does: "Previous change", run: () => void step(-1, changes) },
    { key: "Shift+ArrowDown", does: "Select one line further down", run: () => extend(1) },
    { key: "Shift+ArrowUp", does: "Select one line further up", run: () => extend(-1) },
    { key: "n", does: "Next file", run: () => stepFile(1) },
    { key: "p", does: "Previous file", run: () => stepFile(-1) },
    { key: "o", does: "Open or close the file", run: () => currentFile()?.toggleAttribute("open") },
    { key: "v", does: "Tick the file as viewed", run: tick },
    { key: "c", does: "Comment on the selected lines", run: () => void commentHere() },
    { key: "s", does: "Switch between unified and side by side", run: switchLayout },
    { key: "/", does: "Filter the files", run: focusFilter },
  ]);
}

const shownFiles = () => files(":not([hidden])");

/** @param {Element} element */
function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 1 && top < innerHeight;
}

/** The file with the focus, unless the reader has scrolled away from it. */
function focusedFile() {
  const file = document.activeElement && fileOf(document.activeElement);
  return file && isInView(file) ? file : undefined;
}

function currentFile() {
  return focusedFile() ?? topFile();
}

function currentLine() {
  const cell = cursor();
  return cell && fileOf(cell).open && fileOf(cell) === currentFile() && isInView(cell) ? cell : undefined;
}

/**
 * One stop for each line. An unchanged one has two numbers, and the new one stands for it.
 * @param {File} file
 */
const lines = (file) => /** @type {Cell[]} */ (all(file, "[data-side=new][data-line], tr:not(.context) > [data-side=old][data-line]"));

/**
 * The first line of each run of changed ones.
 * @param {File} file
 */
function changes(file) {
  const isChanged = (/** @type {Cell | undefined} */ cell) => cell && !cell.closest(".context");
  return lines(file).filter((cell, index, others) => isChanged(cell) && !isChanged(others[index - 1]));
}

/**
 * Selects the next stop, passing over closed files.
 * @param {1 | -1} by
 * @param {(file: File) => Cell[]} stopsIn
 */
async function step(by, stopsIn) {
  const [shown, start, from] = [shownFiles(), currentFile(), currentLine()];
  const onward = by > 0 ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const isAhead = (/** @type {Cell} */ cell) => {
    if (from) return Boolean(from.compareDocumentPosition(cell) & onward) && cell.closest(".context") !== from.parentElement;
    const { top, bottom } = cell.getBoundingClientRect();
    return by > 0 ? top >= HEADER : bottom <= innerHeight;
  };
  for (let at = start ? shown.indexOf(start) : -1; shown[at]; at += by) {
    if (!shown[at].open) continue;
    await openFile(shown[at]);
    const stop = stopsIn(shown[at]).filter(isAhead).at(by > 0 ? 0 : -1);
    if (!stop) continue;
    select(stop);
    return stop.scrollIntoView({ block: stopsIn === changes ? "center" : "nearest" });
  }
}

/** @param {1 | -1} by */
function extend(by) {
  const from = currentLine();
  if (!from) return;
  const column = all(fileOf(from), `td[data-side=${from.dataset.side}]`);
  const next = column[column.indexOf(from) + by];
  const cell = next && onSide(next, from.dataset.side);
  if (cell) extendTo(cell);
  cell?.scrollIntoView({ block: "nearest" });
}

/** @param {1 | -1} by */
function stepFile(by) {
  const [shown, current] = [shownFiles(), currentFile()];
  if (!current) return;
  // From above the diff, the next file is the first.
  const isAhead = !focusedFile() && current.getBoundingClientRect().top > HEADER;
  const next = isAhead ? current : shown[shown.indexOf(current) + by];
  if (!next) return;
  deselect();
  next.scrollIntoView();
  next.querySelector("summary")?.focus({ preventScroll: true });
}

function tick() {
  const file = currentFile();
  if (!file || !isInView(file)) return;
  // The tick closes the file, and the focus must not go with its lines.
  file.querySelector("summary")?.focus({ preventScroll: true });
  all(file, "input.viewed").at(0)?.click();
}

async function commentHere() {
  if (!currentLine()) await step(1, changes);
  if (currentLine()) comment();
}
