// Finds files and lines in a diff, and fetches more of it.

/** @typedef {HTMLDetailsElement} File */
/** @typedef {HTMLTableCellElement} Cell a line's number, which stands for the line */

/**
 * @param {ParentNode} container
 * @param {string} selector
 */
export const all = (container, selector) => [.../** @type {NodeListOf<HTMLElement>} */ (container.querySelectorAll(selector))];

/** @param {string} [condition] a selector that they must also match */
export const files = (condition = "") => /** @type {File[]} */ (all(document, `details.file${condition}`));

/** @param {Element} inside */
export const fileOf = (inside) => /** @type {File} */ (inside.closest("details.file"));

/** The first file that reaches well into the window, or lies below it. */
export function topFile() {
  const reachesIn = (/** @type {Element} */ part) => part.getBoundingClientRect().bottom > 24;
  // Bundle by bundle, since measuring a file would make the browser lay out its whole bundle.
  const bundle = all(document, ".file-list > div").find(reachesIn);
  const file = bundle && (all(bundle, ".file").find(reachesIn) ?? bundle.nextElementSibling?.querySelector(".file:not([hidden])"));
  return /** @type {File | undefined} */ (file ?? undefined);
}

/**
 * Changes the diff so that what is being read stays in place, whatever grows or shrinks above it.
 * @param {Element | undefined} anchor
 * @param {() => void} update
 */
export function keepStill(anchor, update) {
  const top = () => anchor?.getBoundingClientRect().top ?? 0;
  const before = top();
  update();
  // One that lies further down is not being read yet.
  if (before < innerHeight / 2) scrollBy(0, top() - before);
}

/** @param {File} file */
export const indexOf = (file) => file.id.replace("file-", "");

/** @type {(file: File, side: string, line: number) => Cell | null} */
export const cellAt = (file, side, line) => file.querySelector(`td[data-side="${side}"][data-line="${line}"]`);

/**
 * The code that a number stands before.
 * @param {Element} cell
 * @returns {Element}
 */
export function codeOf(cell) {
  const next = /** @type {Element} */ (cell.nextElementSibling);
  return next.matches(".code") ? next : codeOf(next);
}

/**
 * Tells other scripts that a file has new rows.
 * @param {File} file
 */
export function announceRows(file) {
  file.dispatchEvent(new CustomEvent("rows", { bubbles: true }));
}

/**
 * A refusal is thrown as an error with the server's words.
 * @param {string} route what follows `/changes/ID/`
 * @param {Record<string, string>} options
 */
export async function fetchMore(route, options) {
  const { change } = document.querySelector("main")?.dataset ?? {};
  const { scope } = document.getElementById("files")?.dataset ?? {};
  const response = await fetch(`/changes/${change}/${route}?${new URLSearchParams(options)}&${scope}`).catch(() => {
    throw new Error("Holdbay does not answer. Is it still running?");
  });
  const reply = new DOMParser().parseFromString(await response.text(), "text/html");
  if (!response.ok) throw new Error(reply.querySelector("h1")?.textContent ?? `Holdbay answered ${response.status}`);
  return reply;
}
