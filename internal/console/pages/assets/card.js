// Shows what a call would do.

import { diffView, longText } from "./diff.js";
import { counted, h, levelBadge, sentence, when, words } from "./dom.js";

/** @typedef {{name: string, value: string, json: boolean, risky: boolean, long: boolean}} Argument */
/**
 * @typedef {object} Card
 * @property {string} id
 * @property {"call" | "changed_tools" | "sampling" | "connection"} kind
 * @property {string} title
 * @property {string} gist the call in a few words
 * @property {string} server
 * @property {string} tool
 * @property {string} folder
 * @property {string} page
 * @property {string} client
 * @property {string} caller
 * @property {string} class
 * @property {string} [level]
 * @property {string} reason
 * @property {Argument[]} [arguments]
 * @property {string} diff
 * @property {string[]} [notes]
 * @property {string} undo
 * @property {boolean} undoable
 * @property {{choice: string, meaning: string}[]} [offers]
 * @property {boolean} typed
 * @property {boolean} strongerAuth
 * @property {string[]} [approvers]
 * @property {string} barred
 * @property {string} toConfirm
 * @property {boolean} held by a call that waits
 * @property {boolean} sessionEnded
 * @property {number} revision
 * @property {string} [created]
 * @property {string} [expires]
 */

/** Lets a line break after each slash, and so not after the mark of a cut path. @param {string} gist */
export function breakable(gist) {
  return gist.split(/(?<=\/)/).flatMap((part) => [part, h("wbr")]);
}

/** @param {string} expires */
function countdown(expires) {
  const element = h("span");
  function update() {
    const seconds = Math.max(0, Math.round((Date.parse(expires) - Date.now()) / 1000));
    element.textContent = `Expires in ${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    setTimeout(() => element.isConnected && update(), 1000);
  }
  update();
  return element;
}

/** @param {Argument} argument @param {boolean} folded */
function valueView({ value, json }, folded) {
  if (!value) return h("span.muted", {}, "empty text");
  const text = h("div.value", { "data-json": json }, longText(value));
  const lines = value.replace(/\n$/, "").split("\n").length;
  return folded ? h("details", {}, h("summary", {}, `${counted(lines, "line")}, ${counted(value.length, "character")}`), text) : text;
}

/** Beside a whole diff, long values only repeat it, so they start folded. @param {Card} card */
export function argumentsView(card) {
  if (!card.arguments) return card.kind === "call" && h("p.muted", {}, "No arguments.");
  const repeated = !!card.diff && !card.notes;
  const list = h("dl.arguments", { "aria-label": "Arguments" });
  for (const argument of card.arguments) {
    list.append(h("div", { "data-risky": argument.risky },
      h("dt", {}, argument.name, argument.risky && h("small", {}, "raised the risk")),
      h("dd", {}, valueView(argument, repeated && argument.long && !argument.risky))));
  }
  return list;
}

/** @param {Card} card @param {HTMLElement} answers */
export function cardView(card, answers) {
  return h("article.card", { "data-level": card.level ?? "high", "data-id": card.id },
    h("header", {},
      h("p.facts", {},
        levelBadge(card.level),
        card.class && h("span", {}, words(card.class)),
        card.kind === "call" && h("span", {}, "tool ", h("b", {}, card.tool)),
        h("span", {}, "server ", h("b", {}, card.server)),
        card.folder && h("span", {}, "runs in ", h("b", {}, card.folder)),
        card.page && h("span", {}, "on the page ", h("b", {}, card.page)),
        card.client && h("span", {}, "client ", h("b", {}, card.client)),
        card.caller && h("span", {}, "called by ", h("b", {}, card.caller)),
        card.approvers && h("span", {}, "approvers ", h("b", {}, card.approvers.join(", "))),
        h("span.clock", {}, card.held && "Waiting since ", card.expires ? countdown(card.expires) : card.created && when(card.created))),
      h("h2", { tabindex: "-1" }, ...breakable(card.kind === "call" ? `${card.gist[0].toUpperCase()}${card.gist.slice(1)}?` : card.title)),
      card.reason && h("p.reason", {}, sentence(card.reason)),
      card.kind === "call" && card.expires && h("p.note", {}, "The agent has stopped waiting. A yes runs nothing now; it counts if the same call is made again."),
      card.undo && h("p.decision.undo", { "data-group": card.undoable ? "allowed" : "asked" }, ...card.undo.split("`").map((part, i) => (i % 2 ? h("code", {}, part) : part)))),
    h("div.body", {},
      card.toConfirm && h("p.note", {}, card.toConfirm),
      argumentsView(card),
      card.diff && (card.kind === "changed_tools" ? diffView(card.diff, "What has changed", true) : diffView(card.diff)),
      ...(card.notes ?? []).map((note) => h("p.note", {}, note))),
    answers);
}
