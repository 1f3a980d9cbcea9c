// This script refreshes a page in place, and helps with menus and the keyboard. Every page also works without it.

const PATIENCE_MS = 30000;
const lost = document.getElementById("lost");
let timer, isFetching, posts = 0, shownAt = new Date();

// What the reader has opened, typed or moved to belongs to the reader, and not to the service.
function isReaders(node, name) {
  return name === "data-problem" || (name === "open" && node.tagName === "DETAILS") || (name === "tabindex" && node.matches(ROVING));
}

function update(node, fresh) {
  if (node === lost || node.isEqualNode(fresh)) return;
  if (node.nodeType !== Node.ELEMENT_NODE) {
    node.nodeValue = fresh.nodeValue;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !isReaders(node, name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value && !isReaders(node, name)) node.setAttribute(name, value);
  }
  updateChildren(node, fresh);
}

function keyOf(node) {
  return node.nodeName + "#" + (node.getAttribute?.("id") ?? node.getAttribute?.("data-key") ?? "");
}

function hasDraft(node) {
  return [...(node.querySelectorAll?.("input[name=note]") ?? [])].some((note) => note.value);
}

// Elements that stay in order are not moved, because a move takes their focus and their scrolling.
function updateChildren(parent, freshParent) {
  const present = new Map();
  for (const node of parent.childNodes) present.get(keyOf(node))?.push(node) ?? present.set(keyOf(node), [node]);
  const pairs = [...freshParent.childNodes].map((fresh) => [present.get(keyOf(fresh))?.shift(), fresh]);
  for (const gone of [...present.values()].flat()) {
    if (hasDraft(gone)) gone.classList.add("outdated");
    else gone.remove();
  }
  let before = null;
  for (const [node, fresh] of pairs) {
    const isLater = node && (!before || before.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING);
    const isInOrder = node?.tagName ? isLater : node?.previousSibling === before;
    if (!isInOrder) before ? before.after(node ?? fresh) : parent.prepend(node ?? fresh);
    if (node) update(node, fresh);
    before = node ?? fresh;
  }
}

function sayLost(why) {
  const since = shownAt.toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });
  const words = `${why} What you see is from ${since}, and may be out of date. This page keeps trying.`;
  if (lost.textContent !== words) lost.textContent = words;
  lost.hidden = false;
}

async function ask(address, options = {}) {
  const headers = { Accept: "text/html", Prefer: "wait=0" };
  const url = new URL(address, location.origin + location.pathname); // A fetch refuses an address with a password.
  const answer = await fetch(url, { headers, signal: AbortSignal.timeout(PATIENCE_MS), ...options });
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  if (!page.getElementById("troubles")) throw new Error("Something else than the service has answered.");
  return [answer, page];
}

function show(page) {
  const focused = document.activeElement;
  update(document.body, page.body);
  if (focused !== document.activeElement) focused.focus({ preventScroll: true });
  document.title = page.title;
  shownAt = new Date();
  lost.hidden = true;
  rove();
}

async function refresh() {
  const postsBefore = posts;
  isFetching = true;
  try {
    const [answer, page] = await ask(location.search);
    const hasNews = answer.status === 404 || (answer.ok && !page.querySelector(".unanswered"));
    if (hasNews || document.querySelector(".error, .unanswered")) {
      if (posts === postsBefore) show(page);
    } else {
      update(document.getElementById("troubles"), page.getElementById("troubles"));
      sayLost(answer.ok ? page.getElementById("notes").textContent : `${page.querySelector("h1").textContent}.`);
    }
  } catch {
    sayLost("The service does not answer.");
  }
  isFetching = false;
  plan();
}

// The buttons of an alert post without leaving the page. If that fails, the note stays, with the reason beside it.
async function post(form, button) {
  let reason = "The service does not answer. Try again.";
  try {
    const body = new URLSearchParams(new FormData(form));
    if (button.name) body.set(button.name, button.value);
    const [answer, page] = await ask(form.getAttribute("action"), { method: "POST", body });
    if (answer.ok) {
      posts += 1;
      form.reset();
      delete form.parentNode.dataset.problem;
      return show(page);
    }
    reason = page.querySelector(".error p").textContent;
  } catch {}
  form.parentNode.dataset.problem = reason;
}

function plan(seconds = document.body.dataset.refresh) {
  clearTimeout(timer);
  if (document.body.dataset.refresh && !document.hidden && !isFetching) timer = setTimeout(refresh, seconds * 1000);
}

// A chart or a table is one stop of the Tab key, and the arrow keys move inside it.
const GROUPS = ".wide, .narrow, .scrolling tbody";
const ROVING = `:is(${GROUPS}) a`;
const MOVES = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1, Home: -Infinity, End: Infinity };

function rove() {
  for (const group of document.querySelectorAll(GROUPS)) {
    const stop = group.querySelector("a:focus") ?? group.querySelector("a[tabindex='0']") ?? group.querySelector("a");
    for (const link of group.querySelectorAll("a")) link.setAttribute("tabindex", link === stop ? 0 : -1);
  }
}

document.addEventListener("keydown", (event) => {
  const menu = event.target.closest("details[open]");
  if (event.key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  } else if (event.key in MOVES && event.target.matches(ROVING) && !event.altKey && !event.metaKey) {
    const links = [...event.target.closest(GROUPS).querySelectorAll("a")];
    links[Math.min(Math.max(links.indexOf(event.target) + MOVES[event.key], 0), links.length - 1)].focus();
    event.preventDefault();
    rove();
  }
});

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) menu.open = menu.contains(event.target);
  if (!event.target.closest("a") && getSelection().isCollapsed) event.target.closest("tbody tr")?.querySelector("a")?.click();
});

document.addEventListener("submit", (event) => {
  if (event.target.matches(".in-place")) {
    event.preventDefault();
    post(event.target, event.submitter);
  }
});

document.addEventListener("visibilitychange", () => plan(0));
rove();
plan();
