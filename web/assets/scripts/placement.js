// Puts threads and editors on their lines of the diff, or above the file where the line is not shown.

/**
 * @typedef {object} Place
 * @property {string} path
 * @property {string} side `old` or `new`
 * @property {number} [start] left out, like `end`, for the file as a whole
 * @property {number} [end]
 */

/**
 * The path that a file's section has on one side.
 * @param {HTMLElement} file
 * @param {string} side
 */
export function pathOf({ dataset }, side) {
  return (side === "old" && dataset.oldPath) || dataset.path || "";
}

/**
 * @param {Place} place
 * @returns {HTMLElement | null} null if the diff does not have that file
 */
export function fileAt({ path, side }) {
  const find = (/** @type {string} */ name) => document.querySelector(`.file[${name}="${CSS.escape(path)}"]`);
  const [byOld, byNew] = [find("data-old-path"), find("data-path")];
  return /** @type {HTMLElement | null} */ (side === "old" ? (byOld ?? byNew) : (byNew ?? byOld));
}

/**
 * The address that opens the file and selects the lines.
 * @param {HTMLElement} file
 * @param {Place} place
 */
export function addressOf(file, { side, start, end }) {
  const address = new URLSearchParams({ file: pathOf(file, "new") });
  if (start) address.set(side, start === end ? `${start}` : `${start}-${end}`);
  return `#${address}`;
}

/**
 * Leaves a node alone that is already there, since moving it would take its focus.
 * @param {HTMLElement} node
 * @param {HTMLElement} file
 * @param {Place} place
 */
export function put(node, file, { side, end }) {
  if (node.isConnected && node.closest("tr")) return;
  const line = file.querySelector(`td[data-side="${side}"][data-line="${end}"]`)?.closest("tr");
  const notes = file.querySelector(".file-notes");
  if (!line) {
    if (node.parentElement !== notes) notes?.append(node);
    return;
  }
  const row = Object.assign(document.createElement("tr"), { className: "remark talk" });
  row.dataset.column = side;
  const cell = Object.assign(row.insertCell(), { colSpan: line.closest("table")?.querySelectorAll("col").length ?? 1 });
  cell.append(node);
  /** @type {Element} */
  let last = line;
  while (last.nextElementSibling?.matches(".remark")) last = last.nextElementSibling;
  last.after(row);
}

/**
 * Removes a node, with the row that was made for it.
 * @param {Element} node
 */
export function takeOut(node) {
  const row = node.parentElement?.matches("td") ? node.closest("tr") : null;
  node.remove();
  row?.remove();
}

/**
 * Runs an update so that what the person is looking at does not move.
 * @param {Element | null} focus a part of the page that outlives the update
 * @param {() => void} update
 */
export function keepingStill(focus, update) {
  const sections = [...document.querySelectorAll("#conversation, .file")];
  const anchor = focus ?? sections.find((section) => section.getBoundingClientRect().bottom > 0);
  const top = () => anchor?.getBoundingClientRect().top ?? 0;
  const before = top();
  update();
  window.scrollBy({ top: top() - before, behavior: "instant" });
}
