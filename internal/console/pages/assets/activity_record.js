// One call of the record, whose details load when it is opened.

import { get } from "./api.js";
import { diffView, longText } from "./diff.js";
import { counted, explain, fill, h, levelBadge, when, words } from "./dom.js";

/**
 * @typedef {Record<"time" | "what" | "tool" | "level" | "handling" | "answer" | "outcome", string> &
 *   {id: number, session: Record<"id" | "client" | "folder" | "started" | "caller", string>}} Row
 * @typedef {Record<"class" | "decision" | "rule" | "reason" | "approver" | "error", string> &
 *   {millis: number, cutFrom: number, kept: boolean, diff?: string, notes?: string[], arguments?: Field[]}} Details
 * @typedef {{name: string, value: string, json: boolean}} Field
 */

/** A value with more lines is folded if a diff shows it too. */
const fewLines = 3;
const failures = ["tool_error", "error"];

/** @param {Field} field @param {boolean} repeated */
function fieldView({ name, value, json }, repeated) {
  const [text, lines] = [h("div.value", { "data-json": json }, longText(value)), value.trimEnd().split("\n").length];
  return h("div", {}, h("dt", {}, name), h("dd", {},
    !value ? h("span.muted", {}, "empty text") : repeated && lines > fewLines ? h("details", {}, h("summary", {}, counted(lines, "line")), text) : text));
}

/** @param {Row} row @param {Details} details @returns {import("./dom.js").Child[]} */
function detailsView(row, details) {
  const facts = [
    ["tool", row.tool], ["class", words(details.class)], ["decision", words(details.decision)], ["rule", details.rule],
    ["answer", details.approver], ["took", details.millis ? `${details.millis.toLocaleString()} ms` : ""], ["id", String(row.id)],
  ];
  return [
    row.handling === "observed" && h("p.note", {}, `This call was not stopped, as the mode was observe. It ${row.answer}.`),
    h("div", {}, h("p", {}, details.reason), h("p.facts", {}, ...facts.map(([name, value]) => value && h("span", {}, `${name} `, h("b", {}, value))))),
    details.error && h("section.failure", {}, h("h3", {}, "Error"), longText(details.error)),
    details.diff && diffView(details.diff, details.kept ? "What changed" : "What it asked to change"),
    ...(details.notes ?? []).map((note) => h("p.muted", {}, note)),
    details.arguments && h("section", {}, h("h3", {}, "Arguments"), h("dl.arguments", {}, ...details.arguments.map((field) => fieldView(field, !!details.diff)))),
    details.cutFrom > 0 && h("p.note", {}, `Only the start of the arguments' ${counted(details.cutFrom, "byte")} was kept.`),
  ];
}

/** @param {Row} row */
export function recordView(row) {
  const body = h("div.body", {}, h("p.muted", {}, "Loading…"));
  const plain = row.outcome === "ok" || row.outcome === row.handling || row.outcome === "declined" && !!row.answer;
  const saysHandling = row.handling === "observed" || row.answer.startsWith(row.handling);
  const view = h("details.record", {},
    h("summary", {},
      when(row.time), h("span.what", { title: row.tool }, row.what), h("span", {}, row.level !== "low" && levelBadge(row.level)),
      h("span.how", {},
        h("span.decision", { "data-group": row.handling }, saysHandling ? row.answer : row.handling),
        !saysHandling && row.answer && h("span.muted", {}, row.answer),
        !plain && h("span.outcome-word", { "data-failed": failures.includes(row.outcome) }, words(row.outcome)))),
    body);
  view.addEventListener("toggle", async () => {
    if (!view.open) return;
    fill(body, ...await get(`activity/${row.id}`).then((details) => detailsView(row, details), (error) => [h("p.problem", {}, explain(error))]));
  });
  return view;
}
