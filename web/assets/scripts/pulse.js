// Announces news without touching the page, so that nothing changes under a reader's hands.

const POLL_MILLISECONDS = 3000;

let isReplaced = false;

/** @param {DOMStringMap} page */
export function watchForNews(page) {
  const { pulse } = page;
  if (!pulse) return;
  document.querySelector("#news button")?.addEventListener("click", reload);
  mentionReplacedRevision(page);

  const poll = async () => {
    if (!document.hidden) await check(pulse, page);
    setTimeout(poll, POLL_MILLISECONDS);
  };
  setTimeout(poll, POLL_MILLISECONDS);
}

/** A new revision is read from the top, and an address that names the old one would show that again. */
function reload() {
  if (isReplaced) {
    history.replaceState(null, "", location.pathname);
    scrollTo(0, 0);
  }
  location.reload();
}

/**
 * @param {string} address
 * @param {DOMStringMap} page
 */
async function check(address, page) {
  const response = await fetch(address).catch(() => null);
  if (response?.status === 401) return announce("You have been signed out.");
  // A server that is restarting is asked again at the next poll.
  const now = response?.ok ? await response.json().catch(() => null) : null;
  if (!now) return;
  if (now.stamp === page.stamp) {
    const isNews = now.post?.id > Number(document.getElementById("conversation")?.dataset.newestPost);
    const news = now.post?.person ? `${now.post.person} has commented.` : "The agent has replied.";
    if (isNews) announce(`${news} What you have typed is kept.`);
  } else if (now.revision === Number(page.revision)) {
    announce("The verdict has changed. What you have typed is kept.");
  } else {
    isReplaced = true;
    announce(`Revision ${now.revision} has replaced the one shown. What you have typed is kept.`);
  }
}

/**
 * The reload after a decision can bring a newer revision, which must not pass for the one just read.
 * @param {DOMStringMap} page
 */
function mentionReplacedRevision({ change, revision }) {
  if (!revision) return;
  const key = `revision ${change}`;
  const seen = sessionStorage.getItem(key);
  sessionStorage.setItem(key, revision);
  if (!seen || seen === revision) return;
  const notice = document.createElement("p");
  notice.className = "notice info spread";
  notice.textContent = `This is revision ${revision}. You last saw revision ${seen}.`;
  if (document.querySelector(`#scope [name=from] [value="${seen}"]:not(:checked)`)) {
    notice.append(Object.assign(document.createElement("a"), { href: `?from=${seen}#files`, textContent: "Compare the two" }));
  }
  document.getElementById("verdict")?.before(notice);
}

/** @param {string} text */
function announce(text) {
  const message = document.querySelector("#news span");
  if (!message || message.textContent === text) return;
  message.textContent = text;
  message.parentElement?.removeAttribute("hidden");
}
