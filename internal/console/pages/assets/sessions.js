// The sessions, and one session's changes.

import { actionButton } from "./action.js";
import { post } from "./api.js";
import { longText } from "./diff.js";
import { counted, empty, field, fill, h, heading, select, sentence, when } from "./dom.js";
import { filesList, nameOf, skippedView } from "./files.js";
import { live } from "./live.js";
import { rows, table } from "./rows.js";
import { offerUndo } from "./undo.js";

/** @typedef {import("./files.js").File} File */
/** @typedef {import("./undo.js").Undo} Undo */
/** @typedef {{id: string, client: string, folder: string, started: string, calls: number, asked: number, denied: number, files: number}} Session */
/** @typedef {{id: number, time: string, tool: string, arguments: string}} Call */
/** @typedef {{session: Session, undoes: string, files: File[], calls: Call[]}} Changes */

const sessionsAtOnce = 100;
// How much of its arguments a call has in the menu, and how many calls a file names.
const gistLength = 90;
const callsNamed = 4;

/** @type {import("./main.js").Page} */
export function sessionsPage(root, id) {
  return id ? showSession(root, id) : showList(root);
}

/** @param {string} id */
function linkTo(id) {
  return h("a", { href: `#sessions/${id}` }, h("code", {}, id));
}

/** @param {Session} s */
function cells(s) {
  /** @param {number} count @param {string} unit for a phone, which has no column heads */
  const figure = (count, unit) => h(count ? "span" : "span.muted", {}, count.toLocaleString(), h("span.unit", {}, ` ${unit}`));
  return [
    h("div", {}, linkTo(s.id), h("p.muted", {}, s.client)), when(s.started), s.folder && h("code", {}, s.folder),
    figure(s.calls, s.calls === 1 ? "call" : "calls"), figure(s.asked, "asked"), figure(s.denied, "denied"), figure(s.files, s.files === 1 ? "file" : "files"),
  ];
}

/** @param {HTMLElement} root */
async function showList(root) {
  let limit = sessionsAtOnce;
  const none = empty("No sessions", "A session is listed once it has made a call.");
  const [list, draw] = table(["Session", "Started", "Folder", "Calls", "Asked", "Denied", "Files"], { key: (/** @type {Session} */ s) => s.id, cells, empty: none });
  const more = h("button.more", { hidden: true }, "Show older sessions");
  fill(root, heading("Sessions", "What each agent did. Open a session to see the files that it changed, and to undo them."), h("div.panel.sessions", {}, list), none, more);
  const read = await live(root, () => `sessions?limit=${limit + 1}`, (/** @type {Session[]} */ sessions) => {
    draw(sessions.slice(0, limit));
    more.hidden = sessions.length <= limit;
  });
  more.addEventListener("click", () => {
    limit *= 4;
    read();
  });
}

/** @param {File} file */
function remarkOf({ calls = [], unattributed, undone }) {
  const more = calls.length > callsNamed ? ` and ${calls.length - callsNamed} more` : "";
  const by = calls.length > 0 && `${calls.length > 1 ? "calls" : "call"} ${calls.slice(0, callsNamed).join(", ")}${more}`;
  return [by, unattributed && "unattributed", undone && "undone"].filter(Boolean).join(" · ");
}

/** @param {Changes} changes */
function headerOf({ session, undoes }) {
  return h("header.heading", {}, h("h1", {}, `Session ${session.id}`), h("p.facts", {},
    undoes && h("span", {}, "an undo of ", linkTo(undoes)),
    session.client && h("span", {}, "client ", h("b", {}, session.client)),
    session.folder && h("span", {}, "in ", h("b", {}, session.folder)),
    h("span", {}, "started ", when(session.started)),
    h("span", {}, `${counted(session.calls, "call")}, ${session.asked} asked, ${session.denied} denied`)));
}

/** @param {Undo} result @param {string} folder @param {(result: Undo) => void} redone */
function outcomeView({ session = "", files, skipped, problem }, folder, redone) {
  return h("section.panel.padded.outcome", { tabindex: "-1" },
    h("h2", {}, `Changed ${counted(files.length, "file")}${skipped.length ? `, skipped ${skipped.length.toLocaleString()}` : ""}`),
    problem && h("p.problem", {}, `It stopped partway. ${sentence(problem)}`),
    skippedView(skipped, folder),
    files.length > 0 && h("p", {}, "It is on record as session ", linkTo(session), "."),
    files.length > 0 && actionButton({ name: "redo" }, "Undo that", () => offerUndo({ id: session, folder }, {}, "Undo that undo?", redone)));
}

/** @param {HTMLElement} root @param {string} id */
async function showSession(root, id) {
  /** What is shown: the changes of one call, or of all. @type {{changes: Changes, call?: Call, draw: (files: File[]) => void} | undefined} */
  let shown;
  const [header, outcome, about, results] = [h("div"), h("div"), h("div"), h("div")];
  const search = h("input", { type: "search", input: list });
  const byCall = select({ name: "call" }, []);
  const undoAll = actionButton({ class: "primary", name: "undo" }, "", () => undo({}, shown?.call ? `Undo call ${shown.call.id}?` : "Undo this session?"));
  const filters = h("form.filters", { hidden: true, submit: (event) => event.preventDefault() }, field("Call", byCall), field("File name", search), undoAll);
  const [noChanges, noMatch] = [empty("No changes", "This session changed no file that a checkpoint holds."), empty("No files", "None matches these filters.")];
  const drawCalls = rows(byCall, { key: (/** @type {string[]} */ [value]) => value, view: ([value, label]) => h("option", { value }, label) });

  /** @param {Undo} result */
  function undone(result) {
    const said = outcomeView(result, shown?.changes.session.folder ?? "", undone);
    fill(outcome, said);
    said.focus();
  }

  /** @param {import("./undo.js").Part} part @param {string} title */
  async function undo(part, title) {
    if (shown) await offerUndo(shown.changes.session, { ...part, call: shown.call?.id }, title, undone);
  }

  function list() {
    if (!shown) return;
    const { session, files } = shown.changes;
    const wanted = search.value.trim().toLowerCase();
    const found = files.filter((file) => nameOf(session.folder, file).toLowerCase().includes(wanted));
    shown.draw(found);
    filters.hidden = !files.length && !shown.call;
    noChanges.hidden = !filters.hidden;
    noMatch.hidden = filters.hidden || found.length > 0;
  }

  /** A file's diff depends on the call, so each call has its own list. @param {string} folder @param {Call} [call] */
  function startList(folder, call) {
    fill(undoAll, call ? `Undo call ${call.id}…` : "Undo the session…");
    fill(about, call && h("dl.arguments.call", {}, h("div", {}, h("dt", {}, when(call.time)), h("dd", {}, h("b", {}, call.tool), longText(call.arguments)))));
    return filesList(results, {
      folder, title: "What changed", label: (file) => file.change, remark: remarkOf,
      diffOf: (file) => post(`sessions/${id}/diff`, { call: call?.id, file: file.key }),
      action: (file) => actionButton({ name: "undo-file" }, "Undo this file…", () => undo({ key: file.key }, `Undo ${nameOf(folder, file)}?`)),
    });
  }

  filters.firstElementChild?.classList.add("wide");
  noChanges.hidden = noMatch.hidden = true;
  fill(root, header, outcome, filters, about, results, noChanges, noMatch);
  byCall.addEventListener("change", await live(root, () => `sessions/${id}?call=${byCall.value || 0}`, (/** @type {Changes} */ changes) => {
    const call = changes.calls.find((other) => String(other.id) === byCall.value);
    if (!call) drawCalls([["0", "All calls"], ...changes.calls.map((c) => [String(c.id), `${c.id}: ${c.tool} ${c.arguments.slice(0, gistLength)}`])]);
    shown = { changes, call, draw: shown && shown.call?.id === call?.id ? shown.draw : startList(changes.session.folder, call) };
    fill(header, headerOf(changes));
    list();
  }));
}
