// Calls the server with the key that only this origin can read.

const KEY = "holdbay-key";

/**
 * @param {string} path
 * @param {object} body
 */
export function post(path, body) {
  return send("POST", path, body);
}

/**
 * Sends JSON. A refusal is thrown as an error with the server's words.
 * @param {string} method
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<Record<string, string>>}
 */
export async function send(method, path, body) {
  const response = await fetch(path, {
    method,
    headers: { "Content-Type": "application/json", "X-Holdbay-Key": localStorage.getItem(KEY) ?? "" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("Holdbay does not answer. Is it still running?");
  });
  if (response.ok) return response.json();
  const reply = await response.json().catch(() => null);
  const { message, hint } = reply?.error ?? { message: `Holdbay answered ${response.status}` };
  throw new Error(hint ? `${message}\n${hint}` : message);
}

/**
 * @param {string} path
 * @param {object} proof a link's one-time token, or what the provider sent back
 */
export async function signIn(path, proof) {
  const { key } = await post(path, proof);
  localStorage.setItem(KEY, key);
}

export async function signOut() {
  await post("/logout", {});
  forgetSession();
}

/** Clears what a session that has ended kept in this browser. */
export function forgetSession() {
  localStorage.removeItem(KEY);
  sessionStorage.clear();
}

/**
 * Shows an error in an element's alert, or clears the alert.
 * @param {ParentNode} container
 * @param {unknown} [error]
 */
export function report(container, error) {
  const alert = container.querySelector(".error");
  const parts = (error instanceof Error ? error.message : "").split("`");
  // The server's words put commands between backticks.
  const asCode = (/** @type {string} */ textContent) => Object.assign(document.createElement("code"), { textContent });
  alert?.replaceChildren(...parts.map((part, index) => (index % 2 === 1 ? asCode(part) : part)));
}
