// Makes, renews and revokes tasks.

import { post } from "./api.js";
import { openDialog } from "./dialogs.js";
import { enableCopying, handleForms } from "./forms.js";

/**
 * @param {string} id
 * @param {string} text
 */
const fill = (id, text) => document.getElementById(id)?.replaceChildren(text);

/**
 * @param {string} route
 * @returns {import("./forms.js").Action}
 */
const onTask = (route) => async (fields, form) => {
  await post(`/api/v1/tasks/${form.closest("dialog")?.dataset.task}/${route}`, fields);
  location.reload();
};

handleForms({
  // The token is in this reply alone: no page from the server ever holds it.
  async create(fields, form) {
    const task = await post("/api/v1/tasks", fields);
    fill("created-title", `${task.repo} / ${task.name} is ready for its agent`);
    fill("clone", `git clone ${task.clone_url}`);
    fill("prompt", task.prompt);
    const created = document.getElementById("created");
    form.hidden = true;
    created?.removeAttribute("hidden");
    created?.focus();
  },
  renew: onTask("renew"),
  revoke: onTask("revoke"),
});

document.addEventListener("click", ({ target: button }) => {
  if (!(button instanceof HTMLButtonElement && button.dataset.opens)) return;
  const { task, name = "" } = button.closest("tr")?.dataset ?? {};
  const dialog = openDialog(button.dataset.opens, { "h2 span": name, ".error": "" });
  dialog.dataset.task = task;
});

// Going back must not bring the token out again.
addEventListener("pagehide", () => fill("clone", ""));
enableCopying();
