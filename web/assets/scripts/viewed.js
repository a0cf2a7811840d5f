// The "Viewed" tick on each file, which folds it away.

import { post, report } from "./api.js";
import { files } from "./rows.js";

/** @param {DOMStringMap} page */
export function enableTicks({ change, commit, mergeBase }) {
  const counter = document.getElementById("viewed");
  if (!counter?.dataset.files) return;
  /** @type {Map<string, boolean>} */
  const ticks = new Map(Object.entries(JSON.parse(counter.dataset.files)));

  /** @param {HTMLDetailsElement} file */
  const offerTick = (file) => {
    const path = file.dataset.path ?? "";
    if (!ticks.has(path) || file.querySelector("input.viewed")) return;
    const box = Object.assign(document.createElement("input"), { type: "checkbox", className: "viewed" });
    const label = Object.assign(document.createElement("label"), { className: "tick" });
    label.append(box, "Viewed");
    file.querySelector("summary")?.after(label);
    box.checked = ticks.get(path) === true;
    box.addEventListener("change", () => void save(file, box, path));
  };

  /** @type {(file: HTMLDetailsElement, box: HTMLInputElement, path: string) => Promise<void>} */
  const save = async (file, box, path) => {
    const viewed = box.checked;
    file.querySelector(".tick-error")?.remove();
    fold(file, viewed);
    try {
      await post(`/api/v1/changes/${change}/viewed`, { commit, merge_base: mergeBase, path, viewed });
      ticks.set(path, viewed);
      showCount(counter, [...ticks.values()].filter(Boolean).length);
    } catch (error) {
      box.checked = !viewed;
      fold(file, !viewed);
      refuse(file, error);
    }
  };

  for (const file of files()) {
    offerTick(file);
    if (ticks.get(file.dataset.path ?? "")) fold(file, true);
  }
  document.addEventListener("rows", ({ target }) => {
    if (target instanceof HTMLDetailsElement) offerTick(target);
  });
}

/**
 * @param {HTMLDetailsElement} file
 * @param {boolean} isViewed
 */
function fold(file, isViewed) {
  // Folding a long file from its sticky header would otherwise throw the reader far down the page.
  const wasAbove = file.contains(document.activeElement) && file.getBoundingClientRect().top < 0;
  file.open = !isViewed;
  if (wasAbove) file.scrollIntoView();
  document.getElementById(`to-${file.id}`)?.classList.toggle("ticked", isViewed);
}

/**
 * Says why in the file itself, so that the reader keeps their place.
 * @param {HTMLDetailsElement} file
 * @param {unknown} error
 */
function refuse(file, error) {
  const alert = Object.assign(document.createElement("p"), { className: "error tick-error", role: "alert" });
  file.querySelector(".file-notes")?.prepend(alert);
  file.open = true;
  report(file, error);
}

/**
 * @param {HTMLElement} counter
 * @param {number} count
 */
function showCount(counter, count) {
  counter.querySelector("span")?.replaceChildren(String(count));
  counter.querySelector("progress")?.setAttribute("value", String(count));
}
