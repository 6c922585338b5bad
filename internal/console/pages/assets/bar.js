// The bar that is on every page: the mode, and who is signed in.

import { actionButton } from "./action.js";
import { fill, h } from "./dom.js";
import { signOut } from "./session.js";

/** @typedef {{client: string, folder: string, config: string, mode: string, idle?: boolean, silent?: boolean}} Process */
/** @typedef {{name: string, owner: boolean, sessions: boolean, waiting: number, drafts: number, changes: number, processes: Process[]}} Status */

/** The most alarming comes first. @type {Record<string, [string, string]>} */
const modes = {
  observe: ["Observe", "nothing is asked or stopped"],
  plan: ["Plan", "only reads run"],
  enforce: ["Enforce", "calls are asked about and denied as the policy says"],
};

/** @param {Process} process */
export function nameOf({ client, folder, config, idle }) {
  if (idle) return `${client || config || "the default config"}, not running`;
  return client && folder ? `${client} in ${folder}` : folder;
}

/** @param {string} mode */
export function modeLabel(mode) {
  return h("span.mode", { "data-mode": mode, title: `${modes[mode][0]} mode: ${modes[mode][1]}` }, modes[mode][0]);
}

/** @param {Process[]} processes */
function modesView(processes) {
  const inForce = Object.keys(modes).filter((mode) => processes.some((process) => process.mode === mode));
  if (!inForce.length) return [h("span.muted", {}, "Nothing is running")];
  const where = processes.filter(({ mode }) => mode === inForce[0]).map(nameOf).join("; ");
  const meaning = inForce[0] !== "enforce" && h("span.meaning", {}, modes[inForce[0]][1], inForce.length > 1 && `: ${where}`);
  return [...inForce.toReversed().map(modeLabel), meaning];
}

/** @returns {[HTMLElement, (status: Status) => void]} */
export function barView() {
  const [name, mode] = [h("b"), h("a.modes", { href: "#tools" })];
  const who = h("span.who", { hidden: true }, name, actionButton({ name: "sign-out" }, "Sign out", signOut));
  return [h("div", {}, mode, who), (status) => {
    fill(mode, ...modesView(status.processes));
    who.hidden = status.owner;
    fill(name, status.name);
  }];
}
