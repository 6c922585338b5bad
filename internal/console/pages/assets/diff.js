// Shows a unified diff, and other long texts and lists, a part at a time.

import { counted, fill, h } from "./dom.js";
import { wordDiff } from "./word_diff.js";

const linesAtOnce = 500;
const charactersAtOnce = 20_000;
/** Words are compared in so much of one diff. */
const charactersMarked = 200_000;

/**
 * Fills a box in steps, with a button that says how much is left.
 * @param {HTMLElement} box @param {number} total @param {number} step @param {string} unit
 * @param {(from: number, to: number) => Node[]} make
 */
export function inSteps(box, total, step, unit, make) {
  let shown = 0;
  const more = h("button.more", { type: "button", click: showMore });
  function showMore() {
    const to = Math.min(total, shown ? 4 * shown : step);
    for (const node of make(shown, to)) box.append(node);
    shown = to;
    fill(more, `${counted(total - shown, unit)} not shown. Show more`);
    if (shown === total) more.remove();
  }
  const whole = h("div", {}, box, more);
  showMore();
  return whole;
}

/** @param {string} text */
export function longText(text) {
  return inSteps(h("pre"), text.length, charactersAtOnce, "character", (from, to) => [h("span", {}, text.slice(from, to))]);
}

/** @typedef {{kind: "file" | "gap" | "add" | "remove" | "same" | "remark" | "edit", text: string, number?: number, pieces?: Piece[]}} Row */
/** @typedef {import("./word_diff.js").Piece} Piece */

/**
 * Counts off each hunk's lines, so that content which looks like a header stays content.
 * @param {string} diff @returns {Row[]}
 */
function parse(diff) {
  /** @type {Row[]} */
  const rows = [];
  let [oldAt, oldLeft, newAt, newLeft, oldName] = [0, 0, 0, 0, ""];
  for (const line of diff.replace(/\n$/, "").split("\n")) {
    const text = line.slice(1);
    const hunk = /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@$/.exec(line);
    if (hunk) {
      [oldAt, oldLeft, newAt, newLeft] = hunk.slice(1).map((number) => Number(number ?? 1));
      if (rows.at(-1)?.kind !== "file") rows.push({ kind: "gap", text: "unchanged lines" });
    } else if (line[0] === "-" && oldLeft > 0) {
      oldLeft--;
      rows.push({ kind: "remove", text, number: oldAt++ });
    } else if (line[0] === "+" && newLeft > 0) {
      newLeft--;
      rows.push({ kind: "add", text, number: newAt++ });
    } else if (line[0] === " ") {
      [oldAt, oldLeft, newLeft] = [oldAt + 1, oldLeft - 1, newLeft - 1];
      rows.push({ kind: "same", text, number: newAt++ });
    } else if (line.startsWith("--- ")) {
      oldName = line.slice(4);
    } else if (line === "+++ /dev/null") {
      rows.push({ kind: "file", text: `${oldName} (deleted)` });
    } else if (line.startsWith("+++ ")) {
      rows.push({ kind: "file", text: line.slice(4) + (oldName === "/dev/null" && !line.endsWith(" (new)") ? " (new)" : "") });
    } else {
      rows.push({ kind: "remark", text: line });
    }
  }
  return rows;
}

/** One side's part of a change, by line. @param {Piece[]} pieces @param {Row[]} side */
function shareOut(pieces, side) {
  let at = 0;
  for (const row of side) row.pieces = [];
  for (const { kind, text } of pieces.filter(({ kind }) => kind === "same" || kind === side[0].kind)) {
    text.split("\n").forEach((part, i) => side[i ? ++at : at].pieces?.push({ kind, text: part }));
  }
}

/** Marks the words that differ where lines were replaced. @param {Row[]} rows @param {boolean} merged shows both sides as one text */
function markWords(rows, merged) {
  /** @type {Row[][]} */
  const result = [];
  let budget = charactersMarked;
  for (let i = 0; i < rows.length; ) {
    const take = (/** @type {Row["kind"]} */ kind, from = i) => {
      while (rows[i]?.kind === kind) i++;
      return rows.slice(from, i);
    };
    const [removed, added] = [take("remove"), take("add")];
    const [before, after] = [removed, added].map((side) => side.map(({ text }) => text).join("\n"));
    const size = before.length + after.length;
    const pieces = removed.length && added.length && size <= charactersAtOnce && (budget -= size) > 0 && wordDiff(before, after);
    if (pieces && !merged) for (const side of [removed, added]) shareOut(pieces, side);
    if (pieces && merged) result.push([{ kind: "edit", text: "", number: added[0].number, pieces }]);
    else result.push(removed.length + added.length ? removed.concat(added) : [rows[i++]]);
  }
  return result.flat();
}

/** @param {Row} row */
function rowElement({ kind, text, number, pieces }) {
  if (number === undefined) return h("div.row", { "data-kind": kind }, text);
  const sign = kind === "add" ? "+" : kind === "remove" ? "−" : kind === "edit" ? "±" : "";
  const marked = pieces?.map((piece) => (piece.kind === "same" || !piece.text ? piece.text : h(piece.kind === "add" ? "ins" : "del", {}, piece.text)));
  return h("div.row.line", { "data-kind": kind },
    h("span.number", { "aria-hidden": "true" }, String(number)),
    h("span.sign", {}, sign),
    text.length > charactersAtOnce ? longText(text) : h("span", {}, ...(marked ?? [text])));
}

/** @param {string} diff @param {boolean} prose shows a changed passage once, with its old and new words in place */
export function diffView(diff, title = "What would change", prose = false) {
  const lines = parse(diff);
  /** @param {Row["kind"]} kind */
  const count = (kind) => lines.filter((row) => row.kind === kind).length;
  const rows = markWords(lines, prose);
  return h("section", {},
    h("h3", {}, title, h("span.added", {}, `+${count("add")}`), h("span.removed", {}, `−${count("remove")}`)),
    inSteps(h(prose ? "div.diff.prose" : "div.diff"), rows.length, linesAtOnce, "line", (from, to) => rows.slice(from, to).map(rowElement)));
}
