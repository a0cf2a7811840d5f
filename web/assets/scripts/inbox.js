// The inbox's entry point: its filters, its keys, and the poll that keeps it up to date.

import { enableActions } from "./actions.js";
import { post } from "./api.js";
import { keepDrafts } from "./drafts.js";
import { fieldsOf } from "./forms.js";
import { bindKeys, bindListKeys } from "./keys.js";
import { ROWS, keepRowInHistory, renewAges, swapLiveParts } from "./live.js";

const POLL_MILLISECONDS = 2000;
/** A hidden tab goes on asking, since its title counts what waits. */
const HIDDEN_POLL_MILLISECONDS = 15_000;
const TYPING_PAUSE_MILLISECONDS = 150;
/** A token's expiry is no news to the server, so a copy is not kept longer than this. */
const COPY_LIFE_MILLISECONDS = 5 * 60_000;

const filters = /** @type {HTMLFormElement} */ (document.getElementById("filters"));
const search = /** @type {HTMLInputElement} */ (filters.querySelector("[type=search]"));
const trouble = /** @type {HTMLElement} */ (document.getElementById("trouble"));

/** @type {string | undefined} of the newest copy of this address, and none while that is awaited */
let stamp = document.querySelector("main")?.dataset.stamp;
/** @type {Document | undefined} */
let newest;
let copiedAt = Date.now();
let refreshes = 0;
let nextPoll = 0;
let nextSearch = 0;

async function poll() {
  await reporting(async () => {
    const now = await (await ask("/pulse")).json();
    if (now.stamp !== stamp || Date.now() - copiedAt > COPY_LIFE_MILLISECONDS) await refresh();
    // A part in which the person was typing has had to wait.
    else if (newest) swapLiveParts(newest);
  });
  renewAges();
  pollIn(document.hidden ? HIDDEN_POLL_MILLISECONDS : POLL_MILLISECONDS);
}

/** @param {number} milliseconds */
function pollIn(milliseconds) {
  clearTimeout(nextPoll);
  nextPoll = setTimeout(poll, milliseconds);
}

async function refresh() {
  const mine = ++refreshes;
  const text = await (await ask(location.href)).text();
  // Answers can overtake one another, and only the last question counts.
  if (mine !== refreshes) return;
  newest = new DOMParser().parseFromString(text, "text/html");
  stamp = newest.querySelector("main")?.dataset.stamp;
  copiedAt = Date.now();
  document.title = newest.title;
  swapLiveParts(newest);
}

async function applyFilters() {
  clearTimeout(nextSearch);
  const address = new URL(location.href);
  for (const name of ["q", "repo", "findings", "page"]) address.searchParams.delete(name);
  for (const [name, value] of Object.entries(fieldsOf(filters))) address.searchParams.set(name, value);
  history.replaceState(null, "", address);
  stamp = undefined;
  await reporting(refresh);
}

/** @param {string} address */
async function ask(address) {
  const response = await fetch(address).catch(() => {
    throw new Error("Holdbay does not answer, so this list may be out of date.");
  });
  if (response.ok) return response;
  if (response.status === 401) throw new Error("You have been signed out. Reload the page to sign in again.");
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  const lines = [...page.querySelectorAll("h1, h1 + p")].map((line) => line.textContent);
  throw new Error(lines.join(". ") || `Holdbay answered ${response.status}, so this list may be out of date.`);
}

/** @param {() => Promise<void>} work */
async function reporting(work) {
  const message = await work().then(() => "", (error) => error.message);
  if (trouble.textContent !== message) trouble.textContent = message;
}

for (const select of filters.querySelectorAll("select")) select.addEventListener("change", applyFilters);
search.addEventListener("input", () => {
  clearTimeout(nextSearch);
  nextSearch = setTimeout(applyFilters, TYPING_PAUSE_MILLISECONDS);
});
search.addEventListener("keydown", async ({ key, isComposing }) => {
  if (isComposing) return;
  if (key === "Escape" && !search.value) search.blur();
  if (key !== "Enter") return;
  await applyFilters();
  /** @type {HTMLElement | null} */ (document.querySelector(ROWS))?.focus();
});
document.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLButtonElement && target.dataset.renew)) return;
  await post(`/api/v1/tasks/${target.dataset.renew}/renew`, {}).then(
    () => pollIn(0),
    (error) => target.previousElementSibling?.replaceChildren(error.message),
  );
});
document.addEventListener("visibilitychange", () => document.hidden || pollIn(0));

bindListKeys(ROWS, "change");
bindKeys([{ key: "/", does: "Search", run: () => { search.focus(); search.select(); } }]);
enableActions({});
keepDrafts();
keepRowInHistory();
pollIn(POLL_MILLISECONDS);
