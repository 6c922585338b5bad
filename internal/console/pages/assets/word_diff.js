// Finds the words by which two texts differ.

/** @typedef {{kind: "same" | "remove" | "add", text: string}} Piece */

/** Past so many pairs of words, all between the first and the last difference counts as changed. */
const maxPairs = 1_000_000;
const word = /[^\s!-/:-@[-^`{-~]+|./gsu;

/** A longest common subsequence. @param {string[]} before @param {string[]} after @returns {Piece[]} */
function compare(before, after) {
  const width = after.length + 1;
  const exact = before.length * after.length <= maxPairs;
  const common = new Uint16Array(exact ? (before.length + 1) * width : 0);
  const at = (/** @type {number} */ i, /** @type {number} */ j) => common[i * width + j] ?? 0;
  for (let i = before.length - 1; exact && i >= 0; i--) {
    for (let j = after.length - 1; j >= 0; j--) common[i * width + j] = before[i] === after[j] ? at(i + 1, j + 1) + 1 : Math.max(at(i + 1, j), at(i, j + 1));
  }
  /** @type {Piece[]} */
  const pieces = [];
  for (let [i, j] = [0, 0]; i < before.length || j < after.length; ) {
    if (exact && before[i] === after[j]) pieces.push({ kind: "same", text: before[(j++, i++)] });
    else if (j === after.length || (i < before.length && at(i + 1, j) >= at(i, j + 1))) pieces.push({ kind: "remove", text: before[i++] });
    else pieces.push({ kind: "add", text: after[j++] });
  }
  return pieces;
}

/** Joins neighbours, and changes that only a space parts, so that a new phrase reads as one. @param {Piece[]} pieces */
function joined(pieces) {
  /** @type {Piece[]} */
  const whole = [];
  let run = { same: "", remove: "", add: "" };
  function flush() {
    for (const kind of /** @type {const} */ (["same", "remove", "add"])) if (run[kind]) whole.push({ kind, text: run[kind] });
    run = { same: "", remove: "", add: "" };
  }
  pieces.forEach(({ kind, text }, i) => {
    const changing = run.remove || run.add;
    if (kind === "same" && changing && text === " " && (pieces[i + 1]?.kind ?? "same") !== "same") {
      run.remove += text;
      run.add += text;
      return;
    }
    if (kind === "same" && changing) flush();
    run[kind] += text;
  });
  flush();
  return whole;
}

/** @param {string} before @param {string} after @returns {Piece[] | undefined} nothing if they have little in common */
export function wordDiff(before, after) {
  const [old, now] = [before.match(word) ?? [], after.match(word) ?? []];
  let [start, end] = [0, 0];
  while (start < Math.min(old.length, now.length) && old[start] === now[start]) start++;
  while (start + end < Math.min(old.length, now.length) && old.at(-1 - end) === now.at(-1 - end)) end++;
  const pieces = joined([
    { kind: "same", text: old.slice(0, start).join("") },
    ...compare(old.slice(start, old.length - end), now.slice(start, now.length - end)),
    { kind: "same", text: old.slice(old.length - end).join("") },
  ]);
  const kept = pieces.reduce((sum, { kind, text }) => sum + (kind === "same" ? text.trim().length : 0), 0);
  return 3 * kept >= Math.min(before.trim().length, after.trim().length) && kept > 0 ? pieces : undefined;
}
