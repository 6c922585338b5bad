// One request to mcpgate, and the ways in which it fails.

export class SignedOut extends Error {}
export class Unreachable extends Error {}

/** @param {string} path @param {RequestInit} init @returns {Promise<{text: string, tag: string, changed: boolean, ticket: string | null}>} */
export async function send(path, init) {
  let response, text;
  try {
    response = await fetch(`api/${path}`, init);
    text = await response.text();
  } catch {
    throw new Unreachable("mcpgate cannot be reached");
  }
  if (response.ok || response.status === 304) return { text, tag: response.headers.get("ETag") ?? "", changed: response.ok, ticket: response.headers.get("Mcpgate-Ticket") };
  if (response.headers.get("Content-Type") !== "application/json") throw new Unreachable(`mcpgate answered with status ${response.status}`);
  /** @type {{error: string, until?: string}} */
  const { error, until } = JSON.parse(text);
  if (response.status === 401) throw new SignedOut(error);
  throw new Error(until ? `${error}: try again after ${new Date(until).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" })}` : error);
}
