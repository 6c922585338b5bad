// The tab's session. It is kept for this tab and this port only, and goes to no server that has not just shown that it
// issued it.

import { send, SignedOut } from "./http.js";

const storageKey = "mcpgate session";
/** Is set from a sign-out to the next sign-in, which the provider must then not grant silently. */
const signedOutKey = "mcpgate signed out";
/** How long a new tab waits for another to share its session. */
const shareMillis = 1000;
const otherTabs = new BroadcastChannel("mcpgate");

let session = sessionStorage.getItem(storageKey);
let serverKnown = true;
/** @type {Promise<void> | undefined} */
let checking;

/** Has the events "start", and "end" with the reason as its detail. */
export const sessionEvents = new EventTarget();

// Whatever program has the port serves the next page, which can read the tab's storage. So the session is stored only
// to pass it on, and only while that program is known: by its last answer, or by TLS.
// A browser may fail the requests under way before pagehide.
for (const type of ["beforeunload", "pagehide"]) addEventListener(type, () => session && serverKnown && sessionStorage.setItem(storageKey, session));
addEventListener("pageshow", () => sessionStorage.removeItem(storageKey));

/** @param {string} path @param {object} body @returns {Promise<string>} */
async function askForToken(path, body) {
  return JSON.parse((await send(path, { method: "POST", body: JSON.stringify(body) })).text).token;
}

/** @param {string} text */
function fromBase64URL(text) {
  return Uint8Array.from(atob(text.replaceAll("-", "+").replaceAll("_", "/")), (c) => c.charCodeAt(0));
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
    serverKnown = true;
  } catch (error) {
    serverKnown = false;
    throw error;
  }
}

/** Sends a request with the session, which ends if mcpgate no longer takes it. @param {string} path @param {RequestInit} init */
export async function sendSignedIn(path, init) {
  const token = session;
  try {
    if (!token) throw new SignedOut("you are not signed in");
    await (checking ??= checkServer(token).finally(() => (checking = undefined)));
    return await send(path, { ...init, headers: { ...init.headers, Authorization: `Bearer ${token}` } });
  } catch (error) {
    if (error instanceof SignedOut && token && token === session) end(error);
    throw error;
  }
}

/** @param {string} token */
function start(token) {
  session = token;
  sessionEvents.dispatchEvent(new Event("start"));
}

/** @param {unknown} reason */
function end(reason) {
  session = null;
  sessionEvents.dispatchEvent(new CustomEvent("end", { detail: reason }));
}

/** Signs in with a link's token, or else with the session that this tab or another has. @param {string} [token] */
export async function signIn(token) {
  /** @type {unknown} */
  let failure = new SignedOut("you are not signed in");
  try {
    if (token) {
      start(await askForToken("session", { token }));
      localStorage.removeItem(signedOutKey);
      return otherTabs.postMessage({ session });
    }
  } catch (error) {
    failure = error;
  }
  if (session) return start(session);
  otherTabs.postMessage({ wanted: true });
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

otherTabs.addEventListener("message", (/** @type {MessageEvent<{session?: string, wanted?: true, signOut?: true}>} */ { data }) => {
  // A request that fails here fails in this tab's own lists too, which say so.
  if (!session && data.session) start(data.session);
  else if (session && data.wanted) sendSignedIn("status", {}).then(() => otherTabs.postMessage({ session }), () => {});
  else if (session && data.signOut) endAtServer().catch(() => {});
});

/** @returns {Promise<string | undefined>} where a team signs in, "" if it is done from a terminal, or nothing if mcpgate does not say */
export function loginAddress() {
  return send("login", {}).then(({ text }) => JSON.parse(text)).then((login) => login && login + (localStorage.getItem(signedOutKey) ? "?again" : "")).catch(() => undefined);
}
