// The pages that are lists: tools, grants, drafts and changed tools.

import { answersView } from "./answer.js";
import { get, post } from "./api.js";
import { cardView } from "./card.js";
import { decisionLabel } from "./decisions.js";
import { counted, empty, explain, field, fill, h, heading, levelBadge, notice, sentence, table, when, words } from "./dom.js";

/** @typedef {import("./main.js").Page} Page */
/** @typedef {import("./card.js").Card} Card */
/** @typedef {Card & {state: string, by: string, outcome: string}} Draft */
/** @typedef {{name: string, server: string, description: string, class: string, level?: string, decision: string, reason: string}} Tool */
/** @typedef {{id: string, choice: string, principal: string, server: string, tool: string, covers: string, by: string, created: string, expires?: string}} Grant */

/** @param {Tool} tool */
function toolRow(tool) {
  return [
    tool.description ? h("details", {}, h("summary", {}, h("code", {}, tool.name)), h("p.description", {}, tool.description)) : h("code", {}, tool.name),
    h("span.class", {}, levelBadge(tool.level), words(tool.class || "no class")),
    decisionLabel(tool.decision),
    h("span.muted", {}, tool.reason),
  ];
}

/** @type {Page} */
export async function toolsPage(root) {
  /** @type {{seen: string, tools: Tool[]}[]} */
  const servers = await get("tools");
  const search = h("input", { type: "search", input: list });
  const results = h("div");
  function list() {
    const wanted = words(search.value.trim().toLowerCase());
    const panels = servers.map(({ seen, tools }) => {
      const found = tools.filter((t) => words([t.name, t.server, t.class, t.level, t.decision].join(" ").toLowerCase()).includes(wanted));
      return found.length > 0 && h("section.panel.tools", {},
        h("header", {}, h("h2", {}, tools[0].server), h("span.muted", {}, `${counted(tools.length, "tool")}, as of `, when(seen))),
        table(["Tool", "Class", "Decision", "Why"], found.map(toolRow)));
    });
    fill(results, ...panels, !panels.some(Boolean) && empty("No tools", servers.length ? "None matches that search." : "A server's tools appear once mcpgate has run it."));
  }
  list();
  fill(root, heading("Tools", "What each tool gets before its arguments are read. Arguments and grants can change that for one call."),
    h("div.filters", {}, field("Name, class, level or decision", search)), results);
}

/** @type {Page} */
export async function grantsPage(root) {
  /** @type {Grant[]} */
  const grants = await get("grants");
  /** @param {Grant} grant */
  async function revoke(grant) {
    await post(`grants/${grant.id}/revoke`).then(() => notice(`Revoked: ${grant.tool || grant.server}`), (error) => notice(explain(error)));
    await grantsPage(root);
  }
  const rows = grants.map((grant) => [
    h("div", {}, h("code", {}, grant.tool || grant.server), h("p.muted", {}, sentence(grant.covers))),
    h("span", {}, grant.expires ? h("p", {}, "Until ", when(grant.expires)) : grant.choice !== "session" && "Until revoked", grant.choice === "session" && "Ends with its session"),
    h("span.muted", {}, "given ", when(grant.created), grant.by !== "local" && ` by ${grant.by} for ${grant.principal}`),
    h("button", { name: "revoke", click: () => revoke(grant) }, "Revoke"),
  ]);
  fill(root, heading("Grants", "What runs without asking because you said so. Revoking takes effect at once, in every process."),
    rows.length ? h("div.panel.grants", {}, table(["Allows", "Lasts", "Origin", "Action"], rows)) : empty("No grants", "Allow a call for the session or always, and it is listed here."));
}

/**
 * A page that is drawn again when a count in the update differs from the number of cards drawn.
 * @param {(root: HTMLElement, redraw: () => Promise<void>) => Promise<number>} draw
 * @param {(update: import("./api.js").Update) => number} count
 * @returns {Page}
 */
function following(draw, count) {
  return async (root) => {
    let drawn = 0;
    async function redraw() {
      drawn = await draw(root, redraw);
    }
    await redraw();
    return (update) => {
      const inUse = root.contains(document.activeElement) || root.querySelector("[aria-busy]");
      if (count(update) !== drawn && !inUse) redraw().catch((error) => notice(explain(error)));
    };
  };
}

export const draftsPage = following(async (root, redraw) => {
  /** @type {Draft[]} */
  const drafts = await get("drafts");
  const cards = drafts.filter(({ state }) => state === "waiting").map((draft) =>
    cardView(draft, answersView(draft, { yes: "Release", no: "Discard" }, async (answer) => {
      /** @type {{outcome: string}} */
      const { outcome } = await post(`drafts/${draft.id}`, answer).catch(async (error) => {
        /** @type {Draft[]} */
        const now = await get("drafts");
        if (now.some(({ id, revision }) => id === draft.id && revision !== draft.revision)) {
          notice(explain(error));
          await redraw();
        }
        throw error;
      });
      notice(answer.choice === "no" ? `Discarded: ${draft.tool}` : `Released ${draft.tool}: ${words(outcome)}`);
      await redraw();
    })));
  const closed = drafts.filter(({ state }) => state !== "waiting").map((draft) => [
    h("code", {}, draft.tool), draft.created && when(draft.created), draft.state + (draft.by === "local" ? "" : ` by ${draft.by}`),
    draft.state === "released" && (words(draft.outcome) || "unknown: it may or may not have run"),
  ]);
  fill(root, heading("Drafts", "Calls that were saved instead of run. Releasing one runs it, once."),
    ...cards, !cards.length && empty("No draft is waiting", "Calls decided as ", h("code", {}, "run_as_draft_only"), " are saved here."),
    closed.length > 0 && h("section.panel", {}, h("header", {}, h("h2", {}, "Earlier drafts")), table(["Tool", "Saved", "State", "Outcome"], closed)));
  return cards.length;
}, (update) => update.drafts);

export const changesPage = following(async (root, redraw) => {
  /** @type {Card[]} */
  const changes = await get("changes");
  const cards = changes.map((change) => cardView(change, answersView(change, { yes: "Accept these tools" }, async (answer) => {
    await post(`changes/${change.id}`, answer).then(() => notice(`Accepted the tools of ${change.server}.`), (error) => notice(`Not accepted. ${explain(error)}`));
    await redraw();
  })));
  fill(root, heading("Changed tools", "A tool whose definition has changed does not run until you accept it. Look for text that gives the model orders."),
    ...cards, !cards.length && empty("Nothing has changed", "Every tool is as it was when it was pinned."));
  return cards.length;
}, (update) => update.changes);
