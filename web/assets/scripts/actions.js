// Carries out forms. A submit button's value lists the steps that it stands for.

import { post, report, signOut } from "./api.js";
import { forgetDraft } from "./drafts.js";

/** @param {DOMStringMap} page what the page was rendered with */
export function enableActions(page) {
  document.addEventListener("submit", (event) => {
    event.preventDefault();
    const { target: form, submitter: button } = event;
    if (form instanceof HTMLFormElement && button instanceof HTMLButtonElement) {
      void submit(page, form, button);
    }
  });
  document.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLButtonElement) toggleForm(target);
  });
  document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
    if (target instanceof HTMLTextAreaElement && key === "Enter" && (ctrlKey || metaKey)) {
      target.form?.querySelector("button")?.click();
    }
  });
}

/** @param {HTMLButtonElement} button */
function toggleForm(button) {
  const form = button.closest("article, li, section")?.querySelector("form.note");
  if (!form || !button.hasAttribute("aria-controls")) return;
  button.ariaExpanded = String(!form.toggleAttribute("hidden"));
  form.querySelector("textarea")?.focus();
}

/**
 * @param {DOMStringMap} page
 * @param {HTMLFormElement} form
 * @param {HTMLButtonElement} button
 */
async function submit(page, form, button) {
  if (form.querySelector("[aria-busy]")) return;
  button.ariaBusy = "true";
  report(form);
  let stepsTaken = 0;
  try {
    const fields = Object.fromEntries(new FormData(form));
    for (const step of button.value.split(" ")) {
      await take(step, page, fields);
      stepsTaken += 1;
    }
    forgetDraft(form);
    location.reload();
  } catch (error) {
    // An approval went through, so this page is out of date. The new one shows what stopped it.
    if (stepsTaken > 0) location.reload();
    report(form, error);
    button.ariaBusy = null;
  }
}

/**
 * @param {string} step
 * @param {DOMStringMap} page
 * @param {Record<string, FormDataEntryValue>} fields
 */
function take(step, { change, commit, mergeBase }, fields) {
  /** @type {(route: string, body: object) => Promise<unknown>} */
  const call = (route, body) => post(`/api/v1/changes/${change}/${route}`, body);
  switch (step) {
    case "approve":
      return call(step, { commit, merge_base: mergeBase, acknowledge_ci: "acknowledge_ci" in fields });
    case "promote":
      return call(step, { commit });
    case "promote-to-new-branch":
      return call("promote", { commit, new_branch: true });
    case "override":
      return call(step, { commit, ...fields });
    case "request-changes":
    case "waive":
      return call(step, fields);
    case "sign-out":
      return signOut();
    default:
      return call(step, {});
  }
}
