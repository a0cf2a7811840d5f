// Fetches the files that a large change's page leaves out.

import { report } from "./api.js";
import { restoreDrafts } from "./drafts.js";

// The browser lays the page out once for each batch, and that is most of the wait.
const BATCH = 25;

/** @param {DOMStringMap} page */
export function loadFilesOnDemand(page) {
  // `toggle` does not bubble, so it is caught on its way down.
  document.addEventListener(
    "toggle",
    ({ target }) => {
      if (target instanceof HTMLDetailsElement && target.open) void load(page, target);
    },
    { capture: true },
  );
  const loadAll = document.getElementById("load-all");
  loadAll?.addEventListener("click", async () => {
    loadAll.ariaBusy = "true";
    const stubs = [...document.querySelectorAll("details")];
    while (stubs.length > 0) await Promise.all(stubs.splice(0, BATCH).map((stub) => load(page, stub)));
    loadAll.ariaBusy = null;
  });
}

/**
 * @param {DOMStringMap} page
 * @param {HTMLDetailsElement} stub
 */
async function load({ change }, stub) {
  const index = stub.dataset.unloaded;
  if (index === undefined || stub.ariaBusy) return;
  stub.ariaBusy = "true";
  try {
    const response = await fetch(`/changes/${change}/files/${index}?${document.getElementById("files")?.dataset.scope}`);
    const reply = new DOMParser().parseFromString(await response.text(), "text/html");
    const section = reply.getElementById(stub.id);
    if (!section) throw new Error(reply.querySelector("h1")?.textContent ?? response.statusText);
    const hadFocus = stub.contains(document.activeElement);
    stub.replaceWith(section);
    restoreDrafts(section);
    if (hadFocus) section.querySelector("summary")?.focus();
    if (!document.querySelector("[data-unloaded]")) document.getElementById("load-all")?.parentElement?.remove();
  } catch (error) {
    report(stub, error);
    stub.ariaBusy = null;
    stub.open = true;
  }
}
