// Keeps what a page shows current, by reading it again every second. No connection is held open, since a browser has
// only six for all its tabs, and no change has to be announced, whichever process makes it.

import { Unreachable } from "./http.js";
import { steadily } from "./pointer.js";
import { sendSignedIn } from "./session.js";

const intervalMillis = 1000;
/** A read that was slow is followed by a pause so many times as long, up to a limit. */
const [pauseFactor, longestPauseMillis] = [4, 10_000];
/** After these times without a reply the page is no longer called live, and the read is given up. */
const [lateMillis, timeoutMillis] = [3000, 30_000];

/** @typedef {"current" | "late" | Error} Health */
/** @type {Set<{root: Element, health: Health, read: () => Promise<void>}>} */
const feeds = new Set();
/** @type {(health: Health) => void} */
let report = () => {};

/** @param {(health: Health) => void} listener is told the worst health of all that is shown */
export function onHealth(listener) {
  report = listener;
}

function reportHealth() {
  const all = [...feeds].filter(({ root }) => root.isConnected).map(({ health }) => health);
  if (all.length) report(all.find((health) => health instanceof Error) ?? (all.includes("late") ? "late" : "current"));
}

/**
 * Draws what a path gives, now and whenever that changes, for as long as root is in the document.
 * @template T
 * @param {Element} root
 * @param {string | (() => string)} path
 * @param {(data: T) => void} draw
 * @param {{whileHidden?: boolean}} options
 * @returns {Promise<() => Promise<void>>} reads at once, as after a change of path
 */
export async function live(root, path, draw, { whileHidden = false } = {}) {
  const feed = { root, health: /** @type {Health} */ ("late"), read };
  const address = () => (typeof path === "string" ? path : path());
  let [started, finished] = [0, 0];
  let shown = { from: "", tag: "" };

  /** @param {Health} health */
  function setHealth(health) {
    feed.health = health;
    reportHealth();
  }

  async function read() {
    const [turn, from] = [++started, address()];
    const outdated = () => turn < finished || from !== address() || !root.isConnected;
    const late = setTimeout(() => !outdated() && feed.health === "current" && setHealth("late"), lateMillis);
    try {
      const headers = { "If-None-Match": from === shown.from ? shown.tag : "" };
      const { text, tag, changed } = await sendSignedIn(from, { headers, signal: AbortSignal.timeout(timeoutMillis) });
      if (outdated()) return;
      if (changed || from !== shown.from || tag !== shown.tag) {
        if (!changed) return await read(); // an earlier read has been drawn meanwhile
        steadily(() => draw(JSON.parse(text)), from === shown.from);
      }
      [finished, shown] = [turn, { from, tag }];
      setHealth("current");
    } catch (error) {
      if (!outdated()) setHealth(/** @type {Error} */ (error));
    } finally {
      clearTimeout(late);
    }
  }

  async function keepReading() {
    for (let took = 0; ; ) {
      await new Promise((resume) => setTimeout(resume, Math.min(Math.max(intervalMillis, pauseFactor * took), longestPauseMillis)));
      if (!root.isConnected) return feeds.delete(feed);
      const began = performance.now();
      if (document.hidden && !whileHidden) setHealth("late");
      else await read();
      took = feed.health === "current" ? performance.now() - began : 0;
    }
  }

  feeds.add(feed);
  await read();
  if (feed.health instanceof Error && !(feed.health instanceof Unreachable) && !whileHidden) {
    feeds.delete(feed);
    reportHealth();
    throw feed.health;
  }
  keepReading();
  return read;
}

/** Reads all that is shown, at once. */
export async function refresh() {
  await Promise.all([...feeds].filter(({ root }) => root.isConnected).map(({ read }) => read()));
}

document.addEventListener("visibilitychange", () => document.hidden || refresh());
