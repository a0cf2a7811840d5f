// Replaces the parts of a page that have changed, and leaves the reader where they were.

import { restoreDrafts } from "./drafts.js";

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
  const titles = () => [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(".entry .title"))];
  const index = titles().findIndex((title) => title === focused);
  return () => {
    if (!focused || focused.isConnected) return;
    const successor = index < 0 ? undefined : (titles()[index] ?? titles().at(-1));
    (document.getElementById(focused.id) ?? successor)?.focus({ preventScroll: true });
  };
}

/** Holds still the first row in view whose turn has not changed. At the top, news pushes rows down. */
function rememberPlace() {
  const tops = () => {
    const rows = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-place]"))];
    return new Map(rows.map((row) => [row.dataset.place, row.getBoundingClientRect().top]));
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
