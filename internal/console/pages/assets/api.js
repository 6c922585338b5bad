// Reads from mcpgate and asks it to act, for someone who is signed in.

import { Unreachable } from "./http.js";
import { sendSignedIn } from "./session.js";

const retries = 4;
const retryMillis = 750;

/** The keys of actions whose replies have not come, by request. @type {Map<string, string>} */
const unanswered = new Map();

/** Reads what does not change; the rest is for live. @template T @param {string} path @returns {Promise<T>} */
export async function get(path) {
  return JSON.parse((await sendSignedIn(path, {})).text);
}

/** Reads with a body. @template T @param {string} path @param {object} body @returns {Promise<T>} */
export async function post(path, body = {}) {
  return JSON.parse((await sendSignedIn(path, { method: "POST", body: JSON.stringify(body) })).text);
}

/**
 * Changes something, once: if the reply is lost, the request goes again under the same key and gets the first reply.
 * @template T @param {string} path @param {object} body @returns {Promise<T>}
 */
export async function act(path, body = {}) {
  const text = JSON.stringify(body);
  const request = `${path} ${text}`;
  const key = unanswered.get(request) ?? crypto.randomUUID();
  for (let tries = 0; tries <= retries; tries++) {
    unanswered.delete(request);
    try {
      return JSON.parse((await sendSignedIn(path, { method: "POST", body: text, headers: { "Idempotency-Key": key } })).text);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      unanswered.set(request, key);
      await new Promise((resume) => setTimeout(resume, retryMillis));
    }
  }
  throw new Unreachable("mcpgate cannot be reached, so this may or may not have been done. It is safe to try again");
}
