// Keeps a change's size and conflicts up to date, since they are worked out after the push.

const POLL_MILLISECONDS = 3000;

async function poll() {
  const panel = document.getElementById("outlook");
  if (!panel?.dataset.address) return;
  if (!document.hidden) {
    // The page's own pulse tells of a server that is away.
    const text = await fetch(panel.dataset.address).then((response) => response.text()).catch(() => "");
    const fresh = new DOMParser().parseFromString(text, "text/html").getElementById(panel.id);
    if (fresh && !fresh.isEqualNode(panel)) panel.replaceWith(fresh);
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

setTimeout(poll, POLL_MILLISECONDS);
