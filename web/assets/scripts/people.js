// The page of the team's people.

import { post, report, send } from "./api.js";
import { openDialog, showOnce } from "./dialogs.js";
import { enableCopying, handleForms } from "./forms.js";

/**
 * The person in whose row or dialog a form is.
 * @param {HTMLFormElement} form
 * @returns {DOMStringMap}
 */
function personOf(form) {
  const holder = form.closest("[data-name]");
  return holder instanceof HTMLElement ? holder.dataset : {};
}

/** @param {HTMLFormElement} form */
const routeOf = (form) => `/api/v1/people/${personOf(form).name}`;
const reload = () => location.reload();

/** @param {Record<string, string>} invitation */
const showLink = ({ name, url }) => showOnce("link", { ".name": name, "#url": url });

/** @param {DOMStringMap} person */
function edit({ name = "", role, email = "" }) {
  const dialog = openDialog("edit", { ".name": name });
  dialog.dataset.name = name;
  for (const input of dialog.querySelectorAll("input")) {
    if (input.name === "email") input.value = email;
    else input.checked = input.value === role;
    if (input.checked) input.focus();
  }
  for (const details of dialog.querySelectorAll("details")) details.open = false;
  for (const form of dialog.querySelectorAll("form")) report(form);
}

enableCopying();
handleForms({
  async invite(fields, form) {
    showLink(await post("/api/v1/people", fields));
    form.reset();
  },
  link: (_, form) => post(`${routeOf(form)}/invitation`, {}).then(showLink),
  revoke: (_, form) => send("DELETE", `${routeOf(form)}/invitation`).then(reload),
  edit: (_, form) => edit(personOf(form)),
  // A field that was emptied takes the address away. One that the page lacks leaves it alone.
  save: ({ role, email = "" }, form) =>
    send("PATCH", routeOf(form), form.elements.namedItem("email") ? { role, email } : { role }).then(reload),
  reset: (_, form) => post(`${routeOf(form)}/reset`, {}).then(reload),
  remove: (_, form) => send("DELETE", routeOf(form)).then(reload),
});
