// The menu under the person's name.

import { report, signOut } from "./api.js";

const menu = document.getElementById("account");
menu?.querySelector("#sign-out")?.addEventListener("click", async () => {
  try {
    await signOut();
    location.reload();
  } catch (error) {
    report(menu, error);
  }
});
