// Fetches the files that the page leaves out, as they come near or are opened.

import { report } from "./api.js";
import { restoreDrafts } from "./drafts.js";
import { arrange } from "./layout.js";
import { all, announceRows, fetchMore, fileOf, files, indexOf, keepStill, topFile } from "./rows.js";

/** @typedef {import("./rows.js").File} File */

// The server compares the two trees once for each batch, and the browser lays the page out once.
const BATCH = 25;
const LOOK_AHEAD = "50% 0px 200% 0px";

/** @type {Map<File, Promise<boolean>>} */
const underWay = new Map();
/** @type {Set<File>} */
const near = new Set();
let isLoadingNear = false;

/** @param {File} file */
const isUnloaded = (file) => "unloaded" in file.dataset;

/** @param {HTMLElement} diff */
export function loadFilesOnDemand(diff) {
  const observer = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) {
        const file = fileOf(target);
        if (!isUnloaded(file)) observer.unobserve(file);
        if (isIntersecting) near.add(file);
        else near.delete(file);
      }
      void loadNear();
    },
    { rootMargin: LOOK_AHEAD },
  );
  for (const file of files("[data-unloaded]")) observer.observe(file);
  for (const file of files(":not([data-unloaded])")) announceRows(file);

  // `toggle` does not bubble, so it is caught on its way down.
  diff.addEventListener("toggle", ({ target }) => {
    if (!(target instanceof HTMLDetailsElement && isUnloaded(target))) return;
    // Closing and opening a file that failed to load tries it again.
    if (target.open) void loadNear();
    else report(target.querySelector(".file-body") ?? target);
  }, { capture: true });

  const loadAll = document.getElementById("load-all");
  loadAll?.addEventListener("click", async () => {
    loadAll.ariaBusy = "true";
    for (let left = files("[data-unloaded]"); left.length > 0; left = left.filter(isUnloaded)) {
      const batch = left.slice(0, BATCH);
      for (const file of batch) file.open ||= "held" in file.dataset;
      if (!(await load(batch, true))) break;
    }
    loadAll.ariaBusy = null;
  });
}

/**
 * Opens a file, and waits until it has its lines or has failed to get them.
 * @param {File} file
 */
export async function openFile(file) {
  await underWay.get(file);
  file.open = true;
  if (isUnloaded(file)) await load([file], true);
}

/** One request at a time, so that files which fly past are never fetched. */
async function loadNear() {
  if (isLoadingNear) return;
  const isWanted = (/** @type {File} */ file) =>
    file.open && isUnloaded(file) && !underWay.has(file) && !file.querySelector(".file-body > .error:not(:empty)");
  const wanted = [...near].filter(isWanted).slice(0, BATCH);
  if (wanted.length === 0) return;
  // A file that is held back starts out closed, so someone has asked for it.
  const asked = wanted.filter((file) => "held" in file.dataset);
  isLoadingNear = true;
  await (asked.length > 0 ? load(asked, true) : load(wanted, false));
  isLoadingNear = false;
  await loadNear();
}

/**
 * The server may leave some of them for another request.
 * @param {File[]} batch
 * @param {boolean} whole even if they are long or folded
 * @returns {Promise<boolean>} whether it answered
 */
function load(batch, whole) {
  const request = async () => {
    try {
      const reply = await fetchMore("files", { indexes: batch.map(indexOf).join(), whole: String(whole) });
      keepStill(topFile(), () => {
        for (const file of batch) fill(file, /** @type {File} */ (reply.getElementById(file.id)));
        countUnloaded();
      });
      return true;
    } catch (error) {
      for (const file of batch) report(file.querySelector(".file-body") ?? file, error);
      return false;
    } finally {
      for (const file of batch) underWay.delete(file);
    }
  };
  const answered = request();
  for (const file of batch) underWay.set(file, answered);
  return answered;
}

/**
 * The file's own element stays, with all that other scripts have put in it.
 * @param {File} file
 * @param {File} fetched
 */
function fill(file, fetched) {
  const isHeld = "held" in fetched.dataset;
  if (!isUnloaded(file) || (isUnloaded(fetched) && (!isHeld || "held" in file.dataset))) return;
  arrange(fetched);
  // The list of findings has held these in the meantime.
  for (const { id } of all(fetched, ".finding")) document.querySelector(`#findings [id="${id}"]`)?.remove();
  for (const part of [".facts", ".file-body"]) {
    file.querySelector(part)?.replaceChildren(...(fetched.querySelector(part)?.childNodes ?? []));
  }
  file.toggleAttribute("data-held", isHeld);
  file.toggleAttribute("data-unloaded", isHeld);
  file.open &&= !isHeld;
  restoreDrafts(file);
  announceRows(file);
}

function countUnloaded() {
  const left = files("[data-unloaded]").length;
  document.querySelector("#unloaded b")?.replaceChildren(left === 1 ? "1 file" : `${left} files`);
  if (left === 0) document.getElementById("unloaded")?.remove();
}
