// Signs in, and routes between the pages.

import { activityPage } from "./activity.js";
import { barView } from "./bar.js";
import { changesPage } from "./changes.js";
import { closeDialogs } from "./dialog.js";
import { byId, empty, explain, fill, h } from "./dom.js";
import { draftsPage } from "./drafts.js";
import { grantsPage } from "./grants.js";
import { SignedOut, Unreachable } from "./http.js";
import { live, onHealth } from "./live.js";
import { steadily } from "./pointer.js";
import { securityPage } from "./security.js";
import { loginAddress, sessionEvents, signIn } from "./session.js";
import { sessionsPage } from "./sessions.js";
import { suggestionsPage } from "./suggestions.js";
import { toolsPage } from "./tools.js";
import { waitingPage } from "./waiting.js";

/** @typedef {import("./bar.js").Status} Status */
/** @typedef {(root: HTMLElement, item: string, query: URLSearchParams) => Promise<(() => Promise<void>) | void>} Page fills root. Its address is #page/item?query. */

/** @type {{id: string, title: string, show: Page, count?: (status: Status) => number, offered?: (status: Status) => boolean}[]} */
const pages = [
  { id: "waiting", title: "Waiting", show: waitingPage, count: (status) => status.waiting },
  { id: "drafts", title: "Drafts", show: draftsPage, count: (status) => status.drafts },
  { id: "sessions", title: "Sessions", show: sessionsPage, offered: (status) => status.sessions },
  { id: "activity", title: "Activity", show: activityPage },
  { id: "tools", title: "Tools", show: toolsPage },
  { id: "grants", title: "Grants", show: grantsPage },
  { id: "suggestions", title: "Suggestions", show: suggestionsPage },
  { id: "changes", title: "Changed tools", show: changesPage, count: (status) => status.changes, offered: (status) => status.owner },
  { id: "security", title: "Security", show: securityPage },
];
const tabs = pages.map((page) => {
  const count = h("span.count");
  return { page, count, link: h("a", { href: `#${page.id}`, hidden: !!page.offered }, page.title, count) };
});

let signedIn = false;
let team = false;

/** @param {Status} status */
function drawTabs(status) {
  team = !status.owner;
  for (const { page, count, link } of tabs) {
    count.textContent = String(page.count?.(status) || "");
    link.hidden = page.offered?.(status) === false;
  }
  document.title = status.waiting ? `(${status.waiting}) Waiting · mcpgate` : "mcpgate";
}

/** @param {Error} error @returns {import("./dom.js").Child[]} */
function troubleWith(error) {
  if (!(error instanceof Unreachable)) return [`This page is not up to date. ${explain(error)}`];
  if (team) return ["mcpgate cannot be reached, so this page may be out of date. It reconnects by itself."];
  return ["No mcpgate is serving this page, so it may be out of date. It reconnects when your client starts again, or run ", h("code", {}, "mcpgate console"), "."];
}

/** @param {string} state @param {import("./dom.js").Child[]} trouble */
function setConnection(state, trouble = []) {
  const text = h("span", {}, ...trouble);
  if (document.body.dataset.connection === state && byId("trouble").textContent === text.textContent) return;
  steadily(() => {
    document.body.dataset.connection = state;
    fill(byId("connection"), state);
    fill(byId("trouble"), ...text.childNodes);
  });
}

onHealth((health) => {
  if (health instanceof Error) setConnection(health instanceof Unreachable ? "Offline" : "Stale", troubleWith(health));
  else setConnection(health === "current" ? "Live" : "Updating");
});

/** @param {unknown} reason */
async function showSignedOut(reason) {
  signedIn = false;
  closeDialogs();
  setConnection("");
  for (const id of ["bar", "main", "notice"]) fill(byId(id));
  byId("nav").hidden = true;
  document.title = "mcpgate";
  const login = await loginAddress();
  if (signedIn) return;
  if (login) fill(byId("main"), empty("Sign in", `${explain(reason)} `, h("button.primary", { click: () => location.assign(login) }, "Sign in")));
  else if (login === undefined && team) fill(byId("main"), empty("Signed out", `${explain(reason)} `, h("button", { click: () => location.reload() }, "Try again")));
  else fill(byId("main"), empty("Sign in from your terminal", `${explain(reason)} Run `, h("code", {}, "mcpgate console"), " to open a page that is signed in."));
}

function showSignedIn() {
  signedIn = true;
  const [bar, drawBar] = barView();
  fill(byId("bar"), bar);
  byId("nav").hidden = false;
  live(bar, "status", (/** @type {Status} */ status) => {
    drawTabs(status);
    drawBar(status);
  }, { whileHidden: true });
  route();
}

async function route() {
  const [, id, item = "", query] = /^#?([^/?]*)(?:\/([^?]*))?(.*)$/s.exec(location.hash) ?? [];
  const current = pages.find((page) => page.id === id) ?? pages[0];
  const root = h("div", { "data-page": current.id });
  if (!id) history.replaceState(null, "", `#${current.id}`);
  for (const { page, link } of tabs) link.ariaCurrent = page === current ? "page" : null;
  closeDialogs();
  fill(byId("main"), root);
  try {
    await current.show(root, item, new URLSearchParams(query));
  } catch (error) {
    if (!(error instanceof SignedOut)) fill(root, empty("This page cannot be shown", `${explain(error)} `, h("button", { click: route }, "Try again")));
  }
}

/** A sign-in link ends in a tilde and its token. */
function arrive() {
  const [, address, token] = /^([^?]*)~(.*)$/.exec(location.hash) ?? [];
  if (token) history.replaceState(null, "", address);
  if (token || !signedIn) signIn(token);
  else route();
}

sessionEvents.addEventListener("start", showSignedIn);
sessionEvents.addEventListener("end", (event) => showSignedOut(/** @type {CustomEvent} */ (event).detail));
addEventListener("hashchange", () => {
  arrive();
  byId("main").focus({ preventScroll: true });
  scrollTo(0, 0);
});
fill(byId("nav"), ...tabs.map(({ link }) => link));
arrive();
