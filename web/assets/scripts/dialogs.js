// The dialogs of the pages for people, tokens and tasks.

/**
 * Opens a dialog. Its `data-close` buttons close it.
 * @param {string} id
 * @param {Record<string, string>} texts what to put in it, by selector
 */
export function openDialog(id, texts) {
  const dialog = document.getElementById(id);
  if (!(dialog instanceof HTMLDialogElement)) throw new Error(`The page has no dialog ${id}.`);
  for (const [selector, text] of Object.entries(texts)) dialog.querySelector(selector)?.replaceChildren(text);
  for (const button of dialog.querySelectorAll("button")) {
    if ("close" in button.dataset) button.onclick = () => dialog.close();
  }
  dialog.showModal();
  return dialog;
}

/**
 * Shows a secret that cannot be had again. The page is loaded anew only once it has been put away.
 * @param {string} id
 * @param {Record<string, string>} texts
 */
export function showOnce(id, texts) {
  openDialog(id, texts).addEventListener("close", () => location.reload());
}
