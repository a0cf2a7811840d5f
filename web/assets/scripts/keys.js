// Single-key shortcuts, and the dialog that lists them under `?`.

/**
 * @typedef {object} Shortcut
 * @property {string} key as `KeyboardEvent.key` has it, with `Shift+` before a named key
 * @property {string} does what the dialog says of it
 * @property {() => void} [run] left out where the browser already does it
 */

const TYPING = "textarea, select, [contenteditable], input:not([type=checkbox], [type=radio])";
/** @type {Record<string, string>} */
const KEYCAPS = { ArrowUp: "↑", ArrowDown: "↓", Escape: "Esc" };

/** @type {Shortcut[]} */
const shortcuts = [{ key: "?", does: "Show these keys", run: showHelp }];

/**
 * Adds to the page's shortcuts. A button with `data-keys` opens the list too.
 * @param {Shortcut[]} more
 */
export function bindKeys(more) {
  shortcuts.splice(-1, 0, ...more);
  document.addEventListener("keydown", obey);
  for (const button of document.querySelectorAll("[data-keys]")) button.addEventListener("click", showHelp);
}

/**
 * Lets `j` and `k` walk the focus over a list's links. They are looked up anew for each step.
 * @param {string} selector matches one link for each item
 * @param {string} noun what an item is
 */
export function bindListKeys(selector, noun) {
  const step = (/** @type {number} */ by) => {
    const links = [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll(selector))];
    const at = links.findIndex((link) => link === document.activeElement);
    links[at < 0 ? 0 : at + by]?.focus();
  };
  bindKeys([
    { key: "j", does: `Next ${noun}`, run: () => step(1) },
    { key: "k", does: `Previous ${noun}`, run: () => step(-1) },
    { key: "Enter", does: `Open the ${noun}` },
  ]);
}

/** @param {KeyboardEvent} event */
function obey(event) {
  const { target, key, shiftKey, ctrlKey, metaKey, altKey } = event;
  const isTyping = target instanceof Element && target.closest(TYPING);
  if (isTyping || ctrlKey || metaKey || altKey || document.querySelector("dialog[open]")) return;
  const pressed = shiftKey && key.length > 1 ? `Shift+${key}` : key;
  const run = shortcuts.find((shortcut) => shortcut.key === pressed)?.run;
  if (!run) return;
  event.preventDefault();
  run();
}

function showHelp() {
  const dialog = element("dialog", { id: "keys", className: "card keys", ariaLabel: "Keys" });
  const close = element("button", { type: "button", onclick: () => dialog.close() }, "Close");
  const entries = shortcuts.flatMap(({ key, does }) => [
    element("dt", {}, ...key.split("+").map((cap) => element("kbd", {}, KEYCAPS[cap] ?? cap))),
    element("dd", {}, does),
  ]);
  dialog.append(element("div", { className: "spread" }, element("h2", {}, "Keys"), close));
  dialog.append(element("dl", {}, ...entries));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
