// A list of changed files, whose diffs load when they are opened.

import { diffView, inSteps } from "./diff.js";
import { counted, explain, fill, h, sentence } from "./dom.js";
import { rows } from "./rows.js";

/** @typedef {{path: string, key: string, change: "added" | "modified" | "deleted", calls?: number[], folder?: boolean, unattributed?: boolean, undone?: boolean}} File */
/** @typedef {{path: string, reason: string}} Skip */
/** @typedef {{diff?: string, notes?: string[]}} Diff */
/**
 * @typedef {object} Look
 * @property {string} folder that names are given from
 * @property {string} title of a diff
 * @property {(file: File) => Promise<Diff>} diffOf
 * @property {(file: File) => string} label
 * @property {(file: File) => string} [remark]
 * @property {(file: File) => import("./dom.js").Child} [action]
 */

const filesAtOnce = 200;
/** So few files start open. */
const fewFiles = 3;

/** @param {string} folder @param {{path: string, folder?: boolean}} file */
export function nameOf(folder, file) {
  const below = folder && file.path.startsWith(folder) && /^[\\/]./s.test(file.path.slice(folder.length));
  return (below ? file.path.slice(folder.length + 1) : file.path).replaceAll("\n", "\\n") + (file.folder ? "/" : "");
}

/** @param {File} file @param {Look} look @param {boolean} open */
function fileView(file, look, open) {
  const body = h("div.body", {}, h("p.muted", {}, "Loading…"));
  const view = h("details.file", { "data-change": file.change, open },
    h("summary", {}, h("span.badge", {}, look.label(file)), h("code", {}, nameOf(look.folder, file)), h("span.muted", {}, look.remark?.(file))), body);
  view.addEventListener("toggle", async () => {
    const parts = await look.diffOf(file).then(
      ({ diff, notes = [] }) => [...notes.map((note) => h("p.note", {}, note)), diff && diffView(diff, look.title)],
      (error) => [h("p.problem", {}, explain(error))]);
    fill(body, ...parts, look.action?.(file));
  }, { once: true });
  return view;
}

/** Makes box a list of files, a part at a time, and returns the function that draws it. @param {HTMLElement} box @param {Look} look */
export function filesList(box, look) {
  /** @type {File[]} */
  let all = [];
  let limit = filesAtOnce;
  const list = h("div");
  const more = h("button.more", { type: "button", hidden: true, click: () => draw(all, (limit *= 4)) });
  const drawRows = rows(list, { key: (/** @type {File} */ file) => file.key, view: (file) => fileView(file, look, all.length <= fewFiles) });
  /** @param {File[]} files */
  function draw(files, most = limit) {
    all = files;
    drawRows(files.slice(0, most));
    more.hidden = files.length <= most;
    fill(more, `${counted(files.length - most, "file")} not shown. Show more`);
  }
  fill(box, h("div.panel", {}, list), more);
  return draw;
}

/** @param {Skip[]} skipped @param {string} folder */
export function skippedView(skipped, folder) {
  return skipped.length > 0 && inSteps(h("ul.note.skipped"), skipped.length, filesAtOnce, "skipped file", (from, to) =>
    skipped.slice(from, to).map((skip) => h("li", {}, "Skipped ", h("code", {}, nameOf(folder, skip)), `. ${sentence(skip.reason)}`)));
}
