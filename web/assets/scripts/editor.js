// The boxes that comments are written in. What is typed is kept, for as long as the tab lives,
// until the server has it or the person discards it.

import { post, report, send } from "./api.js";
import { takeOut } from "./placement.js";

/**
 * What an editor writes, and where it stands.
 * @typedef {object} Subject
 * @property {string} label
 * @property {"POST" | "PATCH"} method
 * @property {string} route
 * @property {object} [fields] sent along with the text
 * @property {import("./placement.js").Place & { commit: string }} [place] of a new thread
 * @property {{ id: string, isInDiff: boolean, draft?: string }} [thread] that it adds to
 */

/** @typedef {{ subject: Subject, form: HTMLFormElement, field: HTMLTextAreaElement }} Editor */

const PREFIX = `comment ${location.pathname} `;

/** @type {Map<string, Editor>} */
export const editors = new Map();

/** @param {Subject} subject */
const keyOf = ({ route, fields }) => `${PREFIX}${route} ${JSON.stringify(fields)}`;

/** Opens again the editors that had text when the page was left. */
export function restoreEditors() {
  for (const [key, stored] of Object.entries(sessionStorage)) {
    if (!key.startsWith(PREFIX)) continue;
    const { subject, text } = JSON.parse(stored);
    openEditor(subject, text);
  }
}

/**
 * A subject has one editor at most. The caller puts it on the page. It sends `saved` and `edited`
 * events to the document, each with the element around it as its detail.
 * @param {Subject} subject
 * @param {string} text
 */
export function openEditor(subject, text = "") {
  const known = editors.get(keyOf(subject));
  if (known) return Object.assign(known, { subject });
  const template = document.querySelector("template#editor");
  if (!(template instanceof HTMLTemplateElement)) return null;
  const form = /** @type {HTMLFormElement} */ (document.importNode(template.content, true).firstElementChild);
  const editor = { subject, form, field: /** @type {HTMLTextAreaElement} */ (form.querySelector("textarea")) };
  form.querySelector("label span")?.append(subject.label);
  editor.field.value = text;
  editors.set(keyOf(subject), editor);
  listen(editor);
  return editor;
}

/** @param {Editor} editor */
function listen(editor) {
  const { form, field } = editor;
  // The page's handlers for ordinary forms would store the text a second time, and reload.
  form.addEventListener("input", (event) => {
    event.stopPropagation();
    sessionStorage.setItem(keyOf(editor.subject), JSON.stringify({ subject: editor.subject, text: field.value }));
    tell("edited", form);
  });
  form.addEventListener("submit", (event) => {
    event.stopPropagation();
    event.preventDefault();
    void save(editor);
  });
  form.addEventListener("keydown", ({ key, ctrlKey, metaKey }) => {
    if (key === "Enter" && (ctrlKey || metaKey)) form.requestSubmit();
    if (key === "Escape" && field.value.trim() === "") close(editor, "edited");
  });
  form.addEventListener("click", ({ target }) => {
    if (!(target instanceof HTMLButtonElement)) return;
    if (target.name === "preview") void togglePreview(editor, target);
    if (target.name === "discard" && (!field.value.trim() || isConfirmed(target))) close(editor, "edited");
  });
}

/**
 * Makes a button that destroys text take a second click.
 * @param {HTMLButtonElement} button
 */
export function isConfirmed(button) {
  if (button.classList.contains("danger")) return true;
  const { textContent, className } = button;
  Object.assign(button, { textContent: `${textContent} for good`, className: "danger" });
  button.addEventListener("blur", () => Object.assign(button, { textContent, className }), { once: true });
  return false;
}

/** @param {Editor} editor */
async function save(editor) {
  const { subject, form, field } = editor;
  if (field.readOnly) return;
  // What was typed while the request is under way would be in neither place.
  field.readOnly = true;
  form.ariaBusy = "true";
  report(form);
  try {
    await send(subject.method, subject.route, { ...subject.fields, body: field.value });
    close(editor, "saved");
  } catch (error) {
    report(form, error);
    field.readOnly = false;
    form.ariaBusy = null;
  }
}

/**
 * @param {Editor} editor
 * @param {HTMLButtonElement} button
 */
async function togglePreview({ form, field }, button) {
  const preview = /** @type {HTMLElement} */ (form.querySelector(".markdown"));
  report(form);
  try {
    // The server's Markdown has no markup of the writer's.
    if (preview.hidden) preview.innerHTML = (await post("/api/v1/preview", { body: field.value })).html;
    field.hidden = preview.hidden && field.value.trim() !== "";
    preview.hidden = !field.hidden;
    button.ariaPressed = String(field.hidden);
    field.focus();
  } catch (error) {
    report(form, error);
  }
}

/**
 * @param {Editor} editor
 * @param {"saved" | "edited"} news
 */
function close({ subject, form }, news) {
  editors.delete(keyOf(subject));
  sessionStorage.removeItem(keyOf(subject));
  const section = form.closest(".file, #conversation");
  // The keyboard goes on from the line or the thread that the editor belonged to.
  const { side, end } = subject.place ?? {};
  const line = section?.querySelector(`td[data-side="${side}"][data-line="${end}"] button`);
  const next = line ?? form.closest("details")?.querySelector("summary") ?? section?.querySelector("[data-do=comment]");
  takeOut(form);
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
  tell(news, section);
}

/**
 * @param {string} news
 * @param {Element | null} detail
 */
function tell(news, detail) {
  document.dispatchEvent(new CustomEvent(news, { detail }));
}
