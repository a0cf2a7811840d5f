// Signing in through the OpenID Connect provider.
//
// What ties the provider's answer to this browser waits in session storage, which only this origin
// can read. A cookie would be open to every port of the host.

import { post, send, signIn } from "./api.js";

const PENDING = "holdbay-sign-in";

/**
 * Shows the provider's button, if one is set up.
 * @param {string} verb what the button's text starts with
 * @returns {Promise<string | undefined>} the provider's name
 */
export async function offerProvider(verb) {
  const { name, callback } = await send("GET", "/login/provider");
  const form = document.getElementById("provider");
  if (!name || !form) return undefined;
  form.dataset.origin = new URL(callback).origin;
  form.querySelector("button")?.replaceChildren(`${verb} with ${name}`);
  form.hidden = false;
  return name;
}

/**
 * @param {HTMLFormElement} form the provider's
 * @param {{destination: string, invitation?: string}} errand
 */
export async function depart({ dataset: { origin } }, errand) {
  // The provider sends the browser back there, where this origin's storage is out of reach.
  if (origin !== location.origin) throw new Error(`Sign in at ${origin}, the address that the provider knows.`);
  const { url, attempt } = await post("/login/provider", {});
  sessionStorage.setItem(PENDING, JSON.stringify({ ...errand, attempt }));
  location.assign(url);
}

/**
 * @param {URLSearchParams} answer
 * @returns {Promise<string>} where the person was going
 */
export async function arrive(answer) {
  const pending = sessionStorage.getItem(PENDING);
  sessionStorage.removeItem(PENDING);
  if (!pending) throw new Error("This sign-in was not started in this browser tab.\nStart the sign-in again.");
  const refusal = answer.get("error");
  // Anyone can write this address, so nothing but a code of OAuth's form is repeated from it.
  if (refusal) throw new Error(`The provider did not sign you in${/^[a-z_]{1,40}$/.test(refusal) ? ` (${refusal})` : ""}.`);
  const { destination, ...kept } = JSON.parse(pending);
  await signIn("/login/callback", { ...kept, state: answer.get("state") ?? "", code: answer.get("code") ?? "" });
  return destination;
}
