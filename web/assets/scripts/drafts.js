// Keeps what is being typed across a reload, for as long as the tab lives.

const FIELDS = "textarea, input[type=text]";

/** @typedef {HTMLTextAreaElement | HTMLInputElement} Field */

/** @param {Field} field */
const keyOf = (field) => `draft ${location.pathname} ${field.form?.id} ${field.name}`;

/** @param {ParentNode} container */
const fieldsIn = (container) => /** @type {NodeListOf<Field>} */ (container.querySelectorAll(FIELDS));

export function keepDrafts() {
  document.addEventListener("input", ({ target }) => {
    const isField = target instanceof HTMLTextAreaElement || target instanceof HTMLInputElement;
    if (isField && target.matches(FIELDS)) sessionStorage.setItem(keyOf(target), target.value);
  });
  restoreDrafts(document);
}

/** @param {ParentNode} container */
export function restoreDrafts(container) {
  for (const field of fieldsIn(container)) {
    const { form } = field;
    const draft = sessionStorage.getItem(keyOf(field));
    if (!form || draft === null || draft === field.value) continue;
    field.value = draft;
    form.hidden = false;
    container.querySelector(`[aria-controls="${form.id}"]`)?.setAttribute("aria-expanded", "true");
  }
}

/** @param {HTMLFormElement} form */
export function forgetDraft(form) {
  for (const field of fieldsIn(form)) sessionStorage.removeItem(keyOf(field));
  // Some browsers would fill the fields in again after the reload.
  form.reset();
}
