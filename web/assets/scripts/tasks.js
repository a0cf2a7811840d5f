// Makes, renews and revokes tasks.

import { post, send } from "./api.js";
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

/**
 * What the task's grants set, as lines for a shell.
 * @param {Record<string, string>} task
 */
async function exportsOf({ id, token, clone_url: cloneUrl }) {
  const { variables } = await send("GET", `/api/v1/tasks/${id}/access`);
  const lines = Object.entries(variables).map(([name, value]) => {
    const filled = value.replaceAll("{gateway}", new URL(cloneUrl).origin).replaceAll("{token}", token);
    return `\nexport ${name}='${filled.replaceAll("'", String.raw`'\''`)}'`;
  });
  return lines.join("");
}

handleForms({
  // The token is in this reply alone: no page from the server ever holds it.
  async create(fields, form) {
    const access = { grants: new FormData(form).getAll("grants"), issue: fields.issue ? Number(fields.issue) : null };
    const task = await post("/api/v1/tasks", { ...fields, ...access });
    fill("created-title", `${task.repo} / ${task.name} is ready for its agent`);
    fill("clone", `git clone ${task.clone_url}`);
    fill("prompt", task.prompt);
    const created = document.getElementById("created");
    form.hidden = true;
    created?.removeAttribute("hidden");
    created?.focus();
    // Last, so that a failure here does not cost the token.
    if (access.grants.length > 0) document.getElementById("clone")?.append(await exportsOf(task));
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
