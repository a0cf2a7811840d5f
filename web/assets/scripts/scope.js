// Goes to the revisions or the commit that the person chooses above the diff.

export function enableScope() {
  const bar = document.getElementById("scope");
  const button = document.getElementById("compare");
  if (!bar || !button) return;
  /** @type {(name: string) => HTMLSelectElement | null} */
  const field = (name) => bar.querySelector(`[name=${name}]`);

  const go = () => {
    const query = new URLSearchParams();
    for (const name of ["from", "to", "commit"]) {
      const value = field(name)?.value;
      if (value) query.set(name, value);
    }
    if (query.get("from") === query.get("to")) query.delete("from");
    location.assign(`?${query}#files`);
  };

  // Arrow keys change a closed list one entry at a time, which must not leave the page.
  let byKeyboard = false;
  bar.addEventListener("keydown", ({ key }) => (byKeyboard = key !== "Enter"));
  bar.addEventListener("pointerdown", () => (byKeyboard = false));
  bar.addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLSelectElement)) return;
    const rival = field(target.name === "commit" ? "from" : "commit");
    if (rival) rival.value = "";
    if (byKeyboard) button.hidden = false;
    else go();
  });
  button.addEventListener("click", go);
}
