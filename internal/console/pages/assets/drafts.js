// The calls that were saved instead of run, oldest first, and what came of earlier ones.

import { answersView } from "./answer.js";
import { act } from "./api.js";
import { argumentsView, cardView } from "./card.js";
import { closeDialogs } from "./dialog.js";
import { longText } from "./diff.js";
import { empty, fill, h, heading, sentence, when, words } from "./dom.js";
import { live } from "./live.js";
import { rows } from "./rows.js";

/** @typedef {{outcome: string, result?: string, problem?: string}} Release */
/** @typedef {import("./card.js").Card & {state: string, by: string, release?: Release} & Release} Draft */

/** @param {string} state @param {string} outcome @returns {[string, string]} what came of a draft, and the group that colours it */
function fateOf(state, outcome) {
  if (state !== "released") return ["Discarded", ""];
  if (outcome === "ok") return ["Ran", "allowed"];
  if (outcome === "tool_error" || outcome === "error") return ["Failed", "denied"];
  return [outcome && outcome !== "unknown" ? `Released: ${words(outcome)}` : "Released: it is running, or its end is not known", "asked"];
}

/** @param {Draft} draft */
function closedView(draft) {
  const { result, problem } = draft.release ?? {};
  const [fate, group] = fateOf(draft.state, draft.outcome);
  return h("details.entry", { open: !!draft.release?.outcome },
    h("summary", {}, h("span.what", {}, draft.gist), h("span.decision", { "data-group": group }, fate), draft.created && when(draft.created)),
    h("div.body", {},
      problem && h("p.problem", {}, sentence(problem)),
      result && h("section.result", {}, h("h3", {}, "Result"), longText(result)),
      h("p.facts", {}, h("code", {}, draft.tool), draft.folder && h("span", {}, "in ", h("b", {}, draft.folder)), draft.by !== "local" && h("span", {}, `${draft.state} by `, h("b", {}, draft.by))),
      argumentsView(draft)));
}

/** @type {import("./main.js").Page} */
export function draftsPage(root) {
  /** Drafts that were answered on this page keep their place, with what came of them. @type {Map<string, Release>} */
  const answered = new Map();
  /** The revision at which each was last answered here, and that of its row. @type {Map<string, {revision: number, row: number}>} */
  const tried = new Map();
  /** A release that only brings a draft up to date does so in its place. @param {Draft} draft */
  const revisedHere = ({ id, revision }) => tried.get(id)?.revision === revision - 1;
  /** @param {Draft} draft */
  const rowOf = (draft) => (revisedHere(draft) || tried.get(draft.id)?.revision === draft.revision ? tried.get(draft.id)?.row ?? 0 : draft.revision);
  /** @type {Draft[]} */
  let drafts = [];

  /** @param {Draft} draft @param {import("./answer.js").Answer} answer */
  async function send(draft, answer) {
    answered.set(draft.id, { outcome: "" });
    tried.set(draft.id, { revision: draft.revision, row: rowOf(draft) });
    /** @type {Release} */
    const release = await act(`drafts/${draft.id}`, answer);
    answered.set(draft.id, release);
    draw(drafts);
    return `${fateOf(answer.choice === "no" ? "discarded" : "released", release.outcome)[0]}: ${draft.gist}`;
  }

  /** @param {Draft} draft */
  function waitingView(draft) {
    const note = revisedHere(draft) ? "Not run yet: things have changed since it was saved. Above is what it would do now. Release it again to run it." : "";
    return cardView(draft, answersView(draft, { yes: "Release", no: "Discard", note }, (answer) => send(draft, answer)));
  }

  const [queue, earlier] = [h("div"), h("div")];
  const none = empty("No draft is waiting", "While you are away, a call that would ask is saved here. So is one decided as ", h("code", {}, "run_as_draft_only"), ".");
  const drawQueue = rows(queue, {
    key: (/** @type {Draft} */ draft) => `${draft.id} ${rowOf(draft)}`,
    view: (draft) => (draft.state === "waiting" ? waitingView(draft) : h("div.panel.answered", {}, closedView(draft))),
    gone: "This draft was answered elsewhere, or has been brought up to date below.",
  });
  const drawEarlier = rows(earlier, { key: (draft) => draft.id, view: closedView });

  /** @param {Draft[]} all */
  function draw(all) {
    drafts = all;
    const waiting = new Set(all.filter(({ state }) => state === "waiting").map(({ id }) => id));
    const inQueue = (/** @type {Draft} */ { id }) => waiting.has(id) || answered.has(id);
    drawQueue(all.filter(inQueue).map((draft) => (waiting.has(draft.id) ? draft : { ...draft, release: answered.get(draft.id) })));
    drawEarlier(all.filter((draft) => !inQueue(draft)).reverse());
    none.hidden = waiting.size > 0;
    closeDialogs((about) => !!about && !waiting.has(about));
  }

  none.hidden = true;
  fill(root, heading("Drafts", "Calls that were saved instead of run, oldest first. Releasing one runs it, once."), queue, none,
    h("section.panel", {}, h("header", {}, h("h2", {}, "Earlier drafts")), earlier));
  return live(root, "drafts", draw);
}
