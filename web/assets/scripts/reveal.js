// Shows one masked secret in a dialog, and keeps no copy once that closes.

import { post, report } from "./api.js";

/** @param {DOMStringMap} page */
export function enableReveal({ change }) {
  const dialog = document.querySelector("dialog");
  const output = dialog?.querySelector("pre");
  if (!dialog || !output) return;
  dialog.querySelector("button")?.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => output.replaceChildren());

  document.addEventListener("click", async ({ target }) => {
    if (!(target instanceof HTMLElement && "reveal" in target.dataset)) return;
    try {
      const { secret } = await post(`/api/v1/changes/${change}/reveal`, wanted(target.dataset));
      output.textContent = secret;
      report(dialog);
    } catch (error) {
      report(dialog, error);
    }
    dialog.showModal();
  });
}

/** @param {DOMStringMap} button */
function wanted({ fingerprint, commit, path, line, index }) {
  return fingerprint ? { fingerprint } : { commit, path, line: Number(line), index: Number(index) };
}
