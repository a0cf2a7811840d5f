// Lays lines out in one column or side by side. The server always sends one column.
//
// Cells are moved and not made anew, so a selection and whatever is being typed stay as they are.

import { all, announceRows, codeOf, files, keepStill, topFile } from "./rows.js";

/**
 * @typedef {object} Line
 * @property {string} kind `context`, `added` or `removed`
 * @property {Element | null} old the cell with its old number
 * @property {Element | null} new
 * @property {Element} code
 * @property {Element[]} remarks the rows that stand under it
 */

const CHOICE = "holdbay-layout";
const isWide = matchMedia("(width >= 48rem)");
/** @type {WeakMap<Element, Element>} the code that a remark is about, where a row has two */
const subjects = new WeakMap();

const prefersSplit = () => localStorage.getItem(CHOICE) === "split";

export function enableLayouts() {
  for (const button of all(document, "#layouts button")) {
    button.addEventListener("click", () => choose(button.dataset.layout === "split"));
  }
  isWide.addEventListener("change", arrangeAll);
  arrangeAll();
}

export function switchLayout() {
  if (isWide.matches) choose(!prefersSplit());
}

/** @param {boolean} split */
function choose(split) {
  localStorage.setItem(CHOICE, split ? "split" : "unified");
  const file = topFile();
  const line = file && all(file, "td[data-line]").find((cell) => cell.getBoundingClientRect().top > 0);
  keepStill(line ?? file, arrangeAll);
}

function arrangeAll() {
  for (const button of all(document, "#layouts button")) {
    button.ariaPressed = String((button.dataset.layout === "split") === prefersSplit());
  }
  const focused = document.activeElement;
  for (const file of files(":not([data-unloaded])")) if (arrange(file)) announceRows(file);
  if (focused instanceof HTMLElement && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

/**
 * Gives a file the chosen layout, and says whether that changed it.
 * @param {HTMLElement} file
 */
export function arrange(file) {
  const table = file.querySelector("table.diff");
  // Half of the width would stay empty beside a file that has one version.
  const split = prefersSplit() && isWide.matches && !file.matches("[data-status=added], [data-status=deleted]");
  if (!table || table.matches(".split") === split) return false;
  for (const group of all(table, ":scope > tbody:not(.gap)")) arrangeGroup(group, split);
  table.classList.toggle("split", split);
  const columns = split ? ["number", "", "number", ""] : ["number", "number", ""];
  table.querySelector("colgroup")?.replaceChildren(...columns.map((name) => element("col", name)));
  for (const cell of all(table, ".remark > td")) cell.setAttribute("colspan", String(columns.length));
  return true;
}

/**
 * @param {Element} group a `tbody` of lines in either layout
 * @param {boolean} split
 */
export function arrangeGroup(group, split) {
  const runs = runsOf(group);
  const rows = document.createDocumentFragment();
  for (const run of runs) for (const row of split ? sideBySide(run) : oneColumn(run)) rows.append(row);
  group.replaceChildren(rows);
}

/**
 * Each unchanged line by itself, and changed ones that follow each other together.
 * @param {Element} group
 */
function runsOf(group) {
  /** @type {Line[][]} */
  const runs = [];
  /** @type {Line[]} */
  let above = [];
  for (const row of group.children) {
    if (row.matches(".remark")) {
      const isOnOld = row.matches("[data-column=old]");
      const line = above.find(({ code }) => code === subjects.get(row)) ?? above.at(isOnOld ? 0 : -1);
      line?.remarks.push(row);
      if (line) subjects.set(row, line.code);
      continue;
    }
    const goesOn = above.length > 0 && above[0].kind !== "context" && !row.matches(".context");
    above = linesOf(row);
    if (goesOn) runs.at(-1)?.push(...above);
    else runs.push([...above]);
  }
  return runs;
}

/**
 * @param {Element} row
 * @returns {Line[]}
 */
function linesOf(row) {
  const [old, latest] = ["old", "new"].map((side) => row.querySelector(`[data-side=${side}]`));
  if (latest && row.matches(".context")) return [{ kind: "context", old, new: latest, code: codeOf(latest), remarks: [] }];
  return [
    ...(old ? [{ kind: "removed", old, new: null, code: codeOf(old), remarks: [] }] : []),
    ...(latest ? [{ kind: "added", old: null, new: latest, code: codeOf(latest), remarks: [] }] : []),
  ];
}

/** @type {(run: Line[], kind: string) => Line[]} */
const only = (run, kind) => run.filter((line) => line.kind === kind);

/** @param {Line[]} run */
function oneColumn(run) {
  return ["context", "removed", "added"].flatMap((kind) => only(run, kind)).flatMap((line) => [
    element("tr", line.kind, line.old ?? element("td"), line.new ?? element("td"), line.code),
    ...line.remarks,
  ]);
}

/** @param {Line[]} run */
function sideBySide(run) {
  /** @type {(number?: Element | null, code?: Node) => Node[]} */
  const half = (number, code) => (number && code ? [number, code] : [element("td", "blank"), element("td", "blank")]);
  const [first] = run;
  if (first.kind === "context") {
    const copy = /** @type {Element} */ (first.code.cloneNode(true));
    copy.querySelector("#comment-on-line")?.remove();
    return [element("tr", "context", ...half(first.old, copy), ...half(first.new, first.code)), ...first.remarks];
  }
  const [removed, added] = [only(run, "removed"), only(run, "added")];
  return (removed.length > added.length ? removed : added).flatMap((_, index) => {
    const [left, right] = [removed.at(index), added.at(index)];
    const row = element("tr", "changed", ...half(left?.old, left?.code), ...half(right?.new, right?.code));
    return [row, ...(left?.remarks ?? []), ...(right?.remarks ?? [])];
  });
}

/** @type {(tag: string, className?: string, ...children: Node[]) => HTMLElement} */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}
