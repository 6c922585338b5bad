// The bar that is on every page: the mode, away, and who is signed in.

import { actionButton } from "./action.js";
import { awayView } from "./away.js";
import { fill, h } from "./dom.js";
import { signOut } from "./session.js";

/** @typedef {{client: string, folder: string, config: string, mode: string, idle?: boolean, silent?: boolean}} Process */
/** @typedef {{name: string, owner: boolean, sessions: boolean, waiting: number, drafts: number, changes: number, processes: Process[], away?: string}} Status */

/** The most alarming comes first. @type {Record<string, [string, string]>} */
const modes = {
  observe: ["Observe", "nothing is asked or stopped"],
  plan: ["Plan", "only reads run"],
  enforce: ["Enforce", "calls are asked about and denied as the policy says"],
};

/** @param {string} path */
export const lastName = (path) => path.split(/[\\/]/).at(-1) || path;

/** As short as tells it from the others. @param {Process} process @param {Process[]} all */
export function nameOf({ client, folder, config, idle }, all) {
  if (idle) return `${client || lastName(config) || "the default config"}, not running`;
  const place = all.some((other) => other.folder !== folder && lastName(other.folder) === lastName(folder)) ? folder : lastName(folder);
  const twin = all.some((other) => other.folder === folder && other.client === client && other.config !== config);
  return (client ? `${client} in ${place}` : place) + (twin ? ` (${config || "no config"})` : "");
}

/** @param {string} mode */
export function modeLabel(mode) {
  return h("span.mode", { "data-mode": mode, title: `${modes[mode][0]} mode: ${modes[mode][1]}` }, modes[mode][0]);
}

/** @param {Process[]} processes */
function modesView(processes) {
  const inForce = Object.keys(modes).filter((mode) => processes.some((process) => process.mode === mode));
  if (!inForce.length) return [h("span.muted", {}, "Nothing is running")];
  const where = processes.filter(({ mode }) => mode === inForce[0]).map((process) => nameOf(process, processes)).join("; ");
  const meaning = inForce[0] !== "enforce" && h("span.meaning", {}, modes[inForce[0]][1], inForce.length > 1 && ` (${where})`);
  return [...inForce.toReversed().map(modeLabel), meaning];
}

/** @returns {[HTMLElement, (status: Status) => void]} */
export function barView() {
  const [name, mode] = [h("b"), h("a.modes", { href: "#tools" })];
  const who = h("span.who", { hidden: true }, name, actionButton({ name: "sign-out" }, "Sign out", signOut));
  const [away, drawAway] = awayView();
  return [h("div", {}, mode, away, who), (status) => {
    drawAway(status.away);
    fill(mode, ...modesView(status.processes));
    who.hidden = status.owner;
    fill(name, status.name);
  }];
}
