// The gate's decisions, and the three groups that colour them.

import { h, words } from "./dom.js";

/** @param {string} decision */
export function groupOf(decision) {
  if (decision === "allow" || decision === "run_in_sandbox") return "allowed";
  return decision === "deny" ? "denied" : "asked";
}

/** @param {string} decision */
export function decisionLabel(decision) {
  return h("span.decision", { "data-group": decision && groupOf(decision) }, words(decision));
}
