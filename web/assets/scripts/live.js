// Replaces the parts of a page that have changed, and leaves the reader where they were.

import { restoreDrafts } from "./drafts.js";

/** What takes the focus in each row: a stuck task's button, or a change's link. */
export const ROWS = "#stuck [aria-controls], .entry .title";

const rows = () => [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(ROWS))];

/** The markup that each part was last given, which typing and new ages do not touch. */
const served = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));

/** @param {Document} fresh a newer copy of the page */
export function swapLiveParts(fresh) {
  const changed = [...document.querySelectorAll("[data-live]")].flatMap((part) => {
    const source = fresh.getElementById(part.id);
    const isInUse = part.querySelector("textarea:focus, form:focus-within, [aria-busy]");
    return source && source.innerHTML !== served.get(part.id) && !isInUse ? [{ part, source }] : [];
  });
  if (changed.length === 0) return;
  const restores = [rememberFocus(), rememberPlace()];
  for (const { part, source } of changed) {
    served.set(part.id, source.innerHTML);
    part.replaceChildren(...document.importNode(source, true).childNodes);
    restoreDrafts(part);
  }
  for (const restore of restores) restore();
}

/** The focus stays with its link, or else goes to the row that has taken its row's place. */
function rememberFocus() {
  const focused = document.activeElement;
  const index = rows().findIndex((row) => row === focused);
  return () => {
    if (!focused || focused.isConnected) return;
    (document.getElementById(focused.id) ?? rowNear(index))?.focus({ preventScroll: true });
  };
}

/** @param {number} index */
function rowNear(index) {
  return index < 0 ? undefined : (rows()[index] ?? rows().at(-1));
}

/** Coming back from a change goes on from its place in the list, which the next one may now hold. */
export function keepRowInHistory() {
  rowNear(history.state?.row ?? -1)?.focus({ preventScroll: true });
  document.addEventListener("click", ({ target }) => {
    const row = rows().findIndex((it) => it === target);
    if (row >= 0) history.replaceState({ row }, "");
  });
}

/** Holds still the first row in view whose turn has not changed. At the top, news pushes rows down. */
function rememberPlace() {
  const tops = () => {
    const placed = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-place]"))];
    return new Map(placed.map((row) => [row.dataset.place, row.getBoundingClientRect().top]));
  };
  const before = scrollY > 0 ? [...tops()].filter(([, top]) => top >= 0) : [];
  return () => {
    const after = tops();
    const [place, top] = before.find(([it]) => after.has(it)) ?? [];
    if (top !== undefined) scrollBy(0, (after.get(place) ?? top) - top);
  };
}

/** Counts on from what the server wrote, in its words, so that an idle page needs no new copy. */
export function renewAges() {
  for (const time of document.querySelectorAll("time")) {
    if (time.textContent?.startsWith("in ")) continue;
    const age = ageOf(Math.floor((Date.now() - Date.parse(time.dateTime)) / 60_000));
    if (time.textContent !== age) time.textContent = age;
  }
}

/** @param {number} minutes */
function ageOf(minutes) {
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return `${Math.floor(minutes / (24 * 60))} days ago`;
}
