// Addresses of files and lines, as `#file=src%2Flib.rs&new=12-15`.

import { uncover } from "./context.js";
import { openFile } from "./files.js";
import { cellAt, fileOf, files } from "./rows.js";
import { select } from "./selection.js";
import { clearFilter } from "./tree.js";

/** @typedef {import("./rows.js").File} File */

export function followAddresses() {
  addEventListener("hashchange", () => void follow());
  // A link to where the page already is changes no address.
  document.addEventListener("click", ({ target }) => {
    if (target instanceof Element && target.closest("a")?.href === location.href) void follow();
  });
  void follow();
}

/**
 * Loads and expands a file as far as it takes to show a line.
 * @param {File} file
 * @param {string} side
 * @param {number} line
 */
export async function showLine(file, side, line) {
  await openFile(file);
  await uncover(file, side, line);
  return cellAt(file, side, line);
}

async function follow() {
  const wanted = location.hash.slice(1);
  const address = new URLSearchParams(wanted);
  const path = address.get("file");
  const file = files().find((it) => it.dataset.path === path) ?? files().find((it) => it.dataset.oldPath === path);
  const target = file ?? document.getElementById(wanted);
  if (!target?.closest("details.file")) return;
  if (fileOf(target).hidden) clearFilter();
  fileOf(target).open = true;
  target.scrollIntoView();
  if (target !== fileOf(target)) return;
  target.querySelector("summary")?.focus({ preventScroll: true });

  const side = address.has("old") ? "old" : "new";
  const [, start, end = start] = address.get(side)?.match(/^(\d+)(?:-(\d+))?$/) ?? [];
  if (!file || !start) return;
  const [first, last] = [await showLine(file, side, Number(start)), await showLine(file, side, Number(end))];
  if (!first || location.hash.slice(1) !== wanted) return;
  first.scrollIntoView({ block: "center" });
  select(first, last ?? first);
}
