// Brings a change's diff to life.

import { followAddresses } from "./address.js";
import { enableExpanding } from "./context.js";
import { bindDiffKeys } from "./diff-keys.js";
import { loadFilesOnDemand } from "./files.js";
import { enableLayouts } from "./layout.js";
import { enableSelection } from "./selection.js";
import { enableTree } from "./tree.js";

export function enableDiff() {
  const diff = document.getElementById("diff");
  if (!diff) return;
  enableLayouts();
  enableTree(diff);
  enableExpanding(diff);
  enableSelection(diff);
  loadFilesOnDemand(diff);
  followAddresses();
  bindDiffKeys();
}
