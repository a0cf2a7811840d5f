// Carries out the forms of the pages that set things up.

import { report } from "./api.js";

/** @typedef {(fields: Record<string, string>, form: HTMLFormElement) => Promise<unknown> | void} Action */

/**
 * A submit button's value names its action. A refusal shows in the form, which keeps what was typed.
 * @param {Record<string, Action>} actions
 */
export function handleForms(actions) {
  document.addEventListener("submit", async (event) => {
    const { target: form, submitter: button } = event;
    if (!(form instanceof HTMLFormElement && button instanceof HTMLButtonElement && button.value in actions)) return;
    event.preventDefault();
    if (form.querySelector("[aria-busy]")) return;
    button.ariaBusy = "true";
    report(form);
    try {
      await actions[button.value](fieldsOf(form), form);
    } catch (error) {
      report(form, error);
    }
    button.ariaBusy = null;
  });
}

/**
 * The fields that are filled in or ticked.
 * @param {HTMLFormElement} form
 * @returns {Record<string, string>}
 */
export function fieldsOf(form) {
  const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
  return Object.fromEntries(fields.filter(([, value]) => value !== ""));
}

/** A button's `data-copy` is the id of the element whose text it copies. */
export function enableCopying() {
  document.addEventListener("click", async ({ target: button }) => {
    if (!(button instanceof HTMLButtonElement)) return;
    const source = document.getElementById(button.dataset.copy ?? "");
    if (!source) return;
    try {
      await navigator.clipboard.writeText(source.textContent ?? "");
      button.textContent = "Copied";
    } catch {
      // Browsers offer the clipboard only over HTTPS and on loopback.
      getSelection()?.selectAllChildren(source);
      button.textContent = "Selected";
    }
    button.addEventListener("blur", () => (button.textContent = "Copy"), { once: true });
  });
}
