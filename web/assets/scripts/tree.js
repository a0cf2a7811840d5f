// The tree beside the diff: its filter, and which file it marks as the one being read.

import { all, fileOf, files, topFile } from "./rows.js";

const CHOICE = "holdbay-tree";
const isBeside = matchMedia("(width >= 62rem)");

const tree = () => /** @type {HTMLElement} */ (document.getElementById("tree"));
const toggle = () => /** @type {HTMLElement} */ (document.getElementById("show-tree"));
const filter = () => /** @type {HTMLInputElement} */ (document.getElementById("file-filter"));

/** @type {Map<string, HTMLElement>} each file's link, by the file's id */
const links = new Map();

/** @param {HTMLElement} diff */
export function enableTree(diff) {
  for (const link of all(tree(), "a")) links.set(link.getAttribute("href")?.slice(1) ?? "", link);
  // Where it covers the diff it starts out closed, and closes once a file is chosen.
  const restore = () => show(isBeside.matches && localStorage.getItem(CHOICE) !== "closed");
  isBeside.addEventListener("change", restore);
  restore();
  tree().addEventListener("click", ({ target }) => {
    if (!isBeside.matches && target instanceof Element && target.closest("a")) show(false);
  });
  toggle().addEventListener("click", () => {
    show(toggle().ariaExpanded !== "true");
    if (isBeside.matches) localStorage.setItem(CHOICE, toggle().ariaExpanded === "true" ? "open" : "closed");
  });

  filter().addEventListener("input", applyFilter);
  filter().addEventListener("keydown", ({ key }) => {
    if (key === "Enter") all(tree(), "li:not([hidden]) > a").at(0)?.click();
    if (key === "Escape") filter().blur();
  });
  diff.addEventListener("rows", ({ target }) => {
    const file = fileOf(/** @type {Element} */ (target));
    const size = file.querySelector(".size")?.cloneNode(true);
    if (size && !links.get(file.id)?.querySelector(".size")) links.get(file.id)?.append(size);
  });
  addEventListener("scroll", markCurrent, { passive: true });
}

export function focusFilter() {
  show(true);
  filter().focus();
}

export function clearFilter() {
  filter().value = "";
  applyFilter();
}

/** @param {boolean} isOpen */
function show(isOpen) {
  toggle().ariaExpanded = String(isOpen);
  tree().hidden = !isOpen;
  tree().classList.toggle("asked-for", isOpen);
}

/** Narrows the tree and the diff alike, and says so above the diff. */
function applyFilter() {
  const words = filter().value.toLowerCase().split(" ");
  const every = files();
  for (const file of every) {
    const paths = `${file.dataset.path} ${file.dataset.oldPath}`.toLowerCase();
    file.hidden = !words.every((word) => paths.includes(word));
    links.get(file.id)?.parentElement?.toggleAttribute("hidden", file.hidden);
  }
  for (const branch of all(tree(), "li:has(> details)").reverse()) {
    branch.hidden = !branch.querySelector("li:not([hidden])");
    branch.querySelector("details")?.toggleAttribute("open", true);
  }
  for (const bundle of all(document, ".file-list > div")) bundle.hidden = !bundle.querySelector(".file:not([hidden])");
  const shown = every.filter((file) => !file.hidden).length;
  const notice = shown === every.length ? "" : `The filter shows ${shown} of ${every.length} files.`;
  document.getElementById("filtered")?.replaceChildren(notice);
}

function markCurrent() {
  const link = links.get(topFile()?.id ?? "");
  if (!link || link.ariaCurrent) return;
  tree().querySelector("[aria-current]")?.removeAttribute("aria-current");
  link.ariaCurrent = "true";
  // `scrollIntoView` would move the page too.
  const list = /** @type {HTMLElement} */ (tree().querySelector("ul"));
  const [place, view] = [link.getBoundingClientRect(), list.getBoundingClientRect()];
  const isOutside = place.top < view.top || place.bottom > view.bottom;
  if (isOutside && link.checkVisibility()) list.scrollTop += place.top - view.top - view.height / 2;
}
