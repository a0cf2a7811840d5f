// Trades a sign-in link's token for a session. The token is in the fragment, which no log sees.

import { report, signIn } from "./api.js";

async function useLink() {
  const token = location.hash.slice(1);
  if (!token) return;
  history.replaceState(null, "", location.pathname);
  const help = document.getElementById("help");
  help?.toggleAttribute("hidden", true);
  try {
    await signIn(token);
    location.replace("/");
  } catch (error) {
    report(document, error);
    help?.toggleAttribute("hidden", false);
  }
}

// Pasting a link into a tab that is already here changes only the fragment.
addEventListener("hashchange", useLink);
void useLink();
