// Carries out forms. A submit button's value lists the steps that it stands for.

import { post, report } from "./api.js";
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
  document.addEventListener("keydown", (event) => {
    const { target, key, ctrlKey, metaKey } = event;
    if (key !== "Enter") return;
    // A form's first button may approve, which takes more than a stray key in a field.
    if (target instanceof HTMLInputElement) event.preventDefault();
    if (target instanceof HTMLTextAreaElement && (ctrlKey || metaKey)) {
      target.closest("form.note")?.querySelector("button")?.click();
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
    for (const step of button.value.split(" ")) {
      await take(step, page, form);
      stepsTaken += 1;
    }
    // An edited title is still needed after an approval alone.
    if (button.value !== "approve") forgetDraft(form);
    reloadAt(form);
  } catch (error) {
    // An approval went through, so this page is out of date. The new one shows what stopped it.
    if (stepsTaken > 0) reloadAt(form);
    report(form, error);
    button.ariaBusy = null;
  }
}

/** @param {HTMLFormElement} form */
function reloadAt(form) {
  // The address of a line that was selected earlier would lead away from the outcome.
  if (!form.closest("#files")) history.replaceState(null, "", location.pathname + location.search);
  location.reload();
}

/**
 * @param {string} step
 * @param {DOMStringMap} page
 * @param {HTMLFormElement} form
 */
function take(step, { repo, change, commit, mergeBase, shown }, form) {
  /** @type {(route: string, body: object) => Promise<unknown>} */
  const call = (route, body) => post(`/api/v1/changes/${change}/${route}`, body);
  const data = new FormData(form);
  const fields = Object.fromEntries(data);
  /** @type {(name: string) => boolean | undefined} undefined where the form has no such box */
  const ticked = (name) => (form.elements.namedItem(name) ? data.has(name) : undefined);
  const way = { to: fields.to, squash: ticked("squash"), sign_off: ticked("sign_off"), sign: ticked("sign") };
  const approval = { commit, way, acknowledge_ci: data.has("acknowledge_ci") };
  const promotion = { ...approval, title: fields.title, description: fields.description, draft: ticked("draft") };
  switch (step) {
    case "approve":
      return call(step, { ...approval, merge_base: mergeBase });
    case "promote":
      return call(step, promotion);
    case "promote-to-new-branch":
      return call("promote", { ...promotion, new_branch: true });
    case "forward":
      return call(step, { comments: data.getAll("comments").map(Number) });
    case "answer":
      return post(`/api/v1/tasks/${fields.task}/answer`, { message: fields.message });
    case "sync":
      return post(`/api/v1/repos/${repo}/sync`, {});
    case "override":
      return call(step, { commit, ...fields });
    case "request-changes":
      return call(step, { ...fields, revision: Number(shown) });
    case "send-finding":
    case "waive":
      return call(step, fields);
    default:
      return call(step, {});
  }
}
