// The entry point of the pages behind sign-in.

import { enableActions } from "./actions.js";
import { enableComments } from "./comments.js";
import { enableDiff } from "./diff.js";
import { keepDrafts } from "./drafts.js";
import { watchForNews } from "./pulse.js";
import { enableReveal } from "./reveal.js";
import { enableScope } from "./scope.js";
import { enableTicks } from "./viewed.js";

const page = document.querySelector("main")?.dataset ?? {};
enableActions(page);
enableComments(page);
enableReveal(page);
enableScope();
enableTicks(page);
enableDiff();
keepDrafts();
watchForNews(page);
