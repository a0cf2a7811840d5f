// Adds, changes, syncs and removes repos.

import { post, send } from "./api.js";
import { handleForms } from "./forms.js";

/** @param {HTMLFormElement} form */
const repoOf = (form) => form.closest("[data-repo]")?.getAttribute("data-repo");

/** @param {HTMLFormElement} form */
const routeOf = (form) => `/api/v1/repos/${repoOf(form)}`;

/**
 * Only what was edited is sent, so that saving undoes nobody else's change.
 * @param {HTMLFormElement} form
 * @returns {Record<string, string | boolean>}
 */
function edited(form) {
  const edits = [...form.querySelectorAll("input")].flatMap((field) => {
    const [before, now] =
      field.type === "checkbox" ? [field.defaultChecked, field.checked] : [field.defaultValue, field.value.trim()];
    return now === before ? [] : [[field.name, now]];
  });
  return Object.fromEntries(edits);
}

handleForms({
  async add(fields) {
    const repo = await post("/api/v1/repos", fields);
    location.assign(`/repos/${repo.name}`);
  },
  async sync(_, form) {
    await post(`${routeOf(form)}/sync`, {});
    location.reload();
  },
  async save(_, form) {
    const { default_branch, branch_pattern, ...promotion } = edited(form);
    await send("PATCH", routeOf(form), { default_branch, branch_pattern, promotion });
    for (const field of form.querySelectorAll("input")) {
      Object.assign(field, { defaultValue: field.value, defaultChecked: field.checked });
    }
    const status = form.querySelector("[role=status]");
    status?.replaceChildren("Saved");
    form.addEventListener("input", () => status?.replaceChildren(), { once: true });
  },
  async connect(_, form) {
    const { url, token, fork } = edited(form);
    await send("PATCH", routeOf(form), { url, token, promotion: { fork } });
    location.reload();
  },
  async remove({ name, force }, form) {
    if (name !== repoOf(form)) throw new Error(`Nothing was removed. To confirm, type \`${repoOf(form)}\`.`);
    await send("DELETE", `${routeOf(form)}?force=${Boolean(force)}`);
    location.assign("/repos");
  },
});

// The address suggests a name, until the person writes their own.
const [address, name] = /** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("#add [type=text]"));
address?.addEventListener("input", () => {
  name.defaultValue = address.value.trim().replace(/(\.git)?\/*$/, "").split("/").at(-1) ?? "";
});
