// The page of a person's own tokens.

import { forgetSession, post, send } from "./api.js";
import { showOnce } from "./dialogs.js";
import { enableCopying, handleForms } from "./forms.js";

enableCopying();
handleForms({
  async create(fields, form) {
    const { token } = await post("/api/v1/tokens", fields);
    form.reset();
    showOnce("made", { "#token": token });
  },
  revoke: ({ name }) => send("DELETE", `/api/v1/tokens/${name}`).then(() => location.reload()),
  async everywhere() {
    await send("DELETE", "/api/v1/sessions");
    forgetSession();
    location.assign("/");
  },
});
