// Signs a browser in: with a link, whose token is in the fragment that no log sees, or through the provider.

import { report, send, signIn } from "./api.js";
import { handleForms } from "./forms.js";
import { arrive, depart, offerProvider } from "./provider.js";

/** @param {() => Promise<string>} attempt signs in, and says where to go then */
async function enter(attempt) {
  history.replaceState(null, "", "/login");
  showWaiting(true);
  try {
    location.replace(await attempt());
  } catch (error) {
    report(document, error);
    showWaiting(false);
    await mentionSession();
  }
}

/** Someone who follows a link for the second time needs no new one. */
async function mentionSession() {
  const me = await send("GET", "/api/v1/me").catch(() => null);
  document.querySelector("#present strong")?.replaceChildren(me?.name ?? "");
  document.getElementById("present")?.toggleAttribute("hidden", !me);
}

/** @param {boolean} isWaiting */
function showWaiting(isWaiting) {
  document.getElementById("help")?.toggleAttribute("hidden", isWaiting);
  document.getElementById("waiting")?.toggleAttribute("hidden", !isWaiting);
}

function useAddress() {
  const { pathname, search, hash } = location;
  if (pathname === "/login/callback") void enter(() => arrive(new URLSearchParams(search)));
  if (pathname === "/login" && hash) void enter(() => signIn("/login", { token: hash.slice(1) }).then(() => "/"));
  if (pathname === "/login" && !hash) void mentionSession();
}

// This also runs in place of a page that needs sign-in, which is then where to come back to.
handleForms({ provider: (_, form) => depart(form, { destination: location.pathname === "/login" ? "/" : location.href }) });
// Pasting a link into a tab that is already here changes only the fragment.
addEventListener("hashchange", useAddress);
useAddress();
// A page that is giving way to the next has its requests cut off, which is no fault.
offerProvider("Sign in").catch(() => {});
