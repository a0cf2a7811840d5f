// Shows whom an invitation is for. Only a click uses it up, so a mail scanner that opens it does not.

import { post, report, signIn } from "./api.js";
import { handleForms } from "./forms.js";
import { depart, offerProvider } from "./provider.js";

const token = location.hash.slice(1);

async function describe() {
  if (!token) throw new Error("This link is cut short.\nCopy all of it, with the part after the #.");
  const [{ name, role }, provider] = await Promise.all([post("/join", { token }), offerProvider("Continue")]);
  document.getElementById("name")?.replaceChildren(name);
  document.getElementById("role")?.replaceChildren(role);
  const accept = document.getElementById("accept");
  if (provider && accept) Object.assign(accept, { className: "", textContent: "Continue with this link alone" });
  document.getElementById("invitation")?.removeAttribute("hidden");
}

handleForms({
  provider: (_, form) => depart(form, { destination: "/", invitation: token }),
  accept: () => signIn("/login", { token }).then(() => location.replace("/")),
});
addEventListener("hashchange", () => location.reload());
describe().catch((error) => {
  document.querySelector("h1")?.replaceChildren("This link does not work");
  document.getElementById("otherwise")?.removeAttribute("hidden");
  report(document, error);
});
