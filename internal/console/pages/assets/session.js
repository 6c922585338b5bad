// The tab's session. It stays in this page's memory, and goes to no server that has not just shown that it issued it.
// Whatever program has the port serves the next page, which can read all that a page stores or broadcasts. So other
// pages get only tickets, which work once and end with the process that made them.

import { send, SignedOut } from "./http.js";

const storageKey = "mcpgate ticket";
/** Is set from a sign-out to the next sign-in, which the provider must then not grant silently. */
const signedOutKey = "mcpgate signed out";
/** How long a new tab waits for another to share its session. */
const shareMillis = 1000;
/** So many links can be opened between two replies. */
const spareTickets = 10;
const otherTabs = new BroadcastChannel("mcpgate");
const tabID = crypto.randomUUID();

/** @type {string | null} */
let session = null;
/** The latest is first. @type {string[]} */
let tickets = [];
let inherited = sessionStorage.getItem(storageKey);
/** @type {Promise<void> | undefined} */
let checking;

/** Has the events "start", and "end" with the reason as its detail. */
export const sessionEvents = new EventTarget();

// A browser may fail the requests under way before pagehide.
for (const type of ["beforeunload", "pagehide"]) addEventListener(type, () => tickets.length && sessionStorage.setItem(storageKey, tickets[0]));
addEventListener("pageshow", () => sessionStorage.removeItem(storageKey));

/** Makes a link that is being opened in a new tab a sign-in link, for that click. @param {MouseEvent} event */
function signInThroughLink(event) {
  const link = /** @type {Element} */ (event.target).closest?.("a[href^='#']");
  const newTab = event.button === 1 || (event.button === 0 && (event.ctrlKey || event.metaKey || event.shiftKey));
  const address = link?.getAttribute("href");
  if (!link || !address || !newTab || !tickets.length || /[?~]/.test(address)) return;
  link.setAttribute("href", `${address}~${tickets.shift()}`);
  setTimeout(() => link.setAttribute("href", address));
}
addEventListener("click", signInThroughLink);
addEventListener("auxclick", signInThroughLink);

/** @param {string} path @param {object} body @returns {Promise<string>} */
async function askForToken(path, body) {
  return JSON.parse((await send(path, { method: "POST", body: JSON.stringify(body) })).text).token;
}

/** @param {string} text */
function fromBase64URL(text) {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
}

/** A service worker would see the session in each request. The console has none of its own. */
async function checkNoWorker() {
  const worker = await navigator.serviceWorker?.getRegistration().catch(() => undefined);
  if (!worker && !navigator.serviceWorker?.controller) return;
  await worker?.unregister();
  throw new SignedOut("another program has left a service worker at this address, so close all of its tabs");
}

/** @param {string} token */
async function checkServer(token) {
  if (location.protocol === "https:") return;
  const [contents, signature] = token.split(".");
  const nonce = crypto.randomUUID();
  const utf8 = new TextEncoder();
  const key = await crypto.subtle.importKey("raw", utf8.encode(signature), { name: "HMAC", hash: "SHA-256" }, false, ["verify"]);
  try {
    const proof = fromBase64URL(await askForToken("hello", { contents, nonce }));
    if (!(await crypto.subtle.verify("HMAC", key, proof, utf8.encode(nonce)))) throw new SignedOut("the program at this address is not the one that signed you in");
    await checkNoWorker();
  } catch (error) {
    tickets = []; // behind a forwarded port their process may still run
    throw error;
  }
}

/** Sends a request with the session, which ends if mcpgate no longer takes it. @param {string} path @param {RequestInit} init */
export async function sendSignedIn(path, init) {
  const token = session;
  try {
    if (!token) throw new SignedOut("you are not signed in");
    await (checking ??= checkServer(token).finally(() => (checking = undefined)));
    const reply = await send(path, { ...init, headers: { ...init.headers, Authorization: `Bearer ${token}` } });
    if (reply.ticket && token === session) tickets = [reply.ticket, ...tickets].slice(0, spareTickets);
    return reply;
  } catch (error) {
    if (error instanceof SignedOut && token && token === session) end(error);
    throw error;
  }
}

/** @param {string} token */
function start(token) {
  [session, tickets] = [token, []];
  sessionEvents.dispatchEvent(new Event("start"));
}

/** @param {unknown} reason */
function end(reason) {
  [session, tickets] = [null, []];
  sessionEvents.dispatchEvent(new CustomEvent("end", { detail: reason }));
}

/** Signs in with a link's token, or else with the session that this tab or another has. @param {string} [token] */
export async function signIn(token) {
  /** @type {unknown} */
  let failure = new SignedOut("you are not signed in");
  const tokens = [token, inherited];
  inherited = null;
  for (const next of tokens) {
    if (!next) continue;
    try {
      start(await askForToken("session", { token: next }));
      localStorage.removeItem(signedOutKey);
      return otherTabs.postMessage({ signedIn: true });
    } catch (error) {
      if (next === token) failure = error;
    }
  }
  if (session) return start(session);
  otherTabs.postMessage({ wanted: tabID });
  const givingUp = setTimeout(end, shareMillis, failure);
  sessionEvents.addEventListener("start", () => clearTimeout(givingUp), { once: true });
}

async function endAtServer() {
  await sendSignedIn("session/end", { method: "POST", body: "{}" });
  end(new SignedOut("you have signed out"));
}

/** Ends the sessions of all this browser's tabs. */
export async function signOut() {
  otherTabs.postMessage({ signOut: true });
  localStorage.setItem(signedOutKey, "yes");
  await endAtServer();
}

/** @param {{signedIn?: true, wanted?: string, to?: string, ticket?: string, signOut?: true}} message */
async function hear({ signedIn, wanted, to, ticket, signOut }) {
  if (session && wanted) {
    const { text } = await sendSignedIn("session/share", { method: "POST", body: "{}" });
    otherTabs.postMessage({ to: wanted, ticket: JSON.parse(text).token });
  } else if (session && signOut) {
    await endAtServer();
  } else if (!session && signedIn) {
    otherTabs.postMessage({ wanted: tabID });
  } else if (!session && to === tabID) {
    const token = await askForToken("session", { token: ticket });
    if (!session) start(token); // several tabs may answer
  }
}

// After a failure the tab that asked stays signed out, and says so.
otherTabs.addEventListener("message", ({ data }) => hear(data).catch(() => {}));

/** @returns {Promise<string | undefined>} where a team signs in, "" if it is done from a terminal, or nothing if mcpgate does not say */
export function loginAddress() {
  return send("login", {}).then(({ text }) => JSON.parse(text)).then((login) => login && login + (localStorage.getItem(signedOutKey) ? "?again" : "")).catch(() => undefined);
}
