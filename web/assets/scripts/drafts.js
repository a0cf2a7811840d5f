// Keeps what is being typed across a reload, for as long as the tab lives.

/** @param {HTMLFormElement} form */
const keyOf = (form) => `draft ${location.pathname} ${form.id}`;

export function keepDrafts() {
  document.addEventListener("input", ({ target }) => {
    if (target instanceof HTMLTextAreaElement && target.form) {
      sessionStorage.setItem(keyOf(target.form), target.value);
    }
  });
  restoreDrafts(document);
}

/** @param {ParentNode} container */
export function restoreDrafts(container) {
  for (const field of container.querySelectorAll("textarea")) {
    const { form } = field;
    const draft = form && sessionStorage.getItem(keyOf(form));
    if (!form || !draft) continue;
    field.value = draft;
    form.hidden = false;
    container.querySelector(`[aria-controls="${form.id}"]`)?.setAttribute("aria-expanded", "true");
  }
}

/** @param {HTMLFormElement} form */
export function forgetDraft(form) {
  sessionStorage.removeItem(keyOf(form));
  // Some browsers would fill the fields in again after the reload.
  form.reset();
}
