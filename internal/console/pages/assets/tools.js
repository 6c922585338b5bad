// What each tool gets.

import { decisionLabel } from "./decisions.js";
import { empty, field, fill, h, heading, levelBadge, words } from "./dom.js";
import { live } from "./live.js";
import { table } from "./rows.js";

/** @typedef {{name: string, server: string, description: string, class: string, level?: string, decision: string, reason: string}} Tool */

/** @param {Tool} tool */
function cells(tool) {
  return [
    tool.description ? h("details", {}, h("summary", {}, h("code", {}, tool.name)), h("p.description", {}, tool.description)) : h("code", {}, tool.name),
    h("span.class", {}, levelBadge(tool.level), words(tool.class || "no class")),
    decisionLabel(tool.decision),
    h("span.muted", {}, tool.reason),
  ];
}

/** @type {import("./main.js").Page} */
export function toolsPage(root) {
  /** @type {Tool[]} */
  let tools = [];
  const search = h("input", { type: "search", input: list });
  const none = empty("No tools", "None matches.");
  const [results, draw] = table(["Tool", "Class", "Decision", "Why"], { key: (/** @type {Tool} */ tool) => tool.name, cells, empty: none });
  function list() {
    const wanted = words(search.value.trim().toLowerCase());
    draw(tools.filter((t) => words(Object.values(t).join(" ").toLowerCase()).includes(wanted)));
  }
  fill(root, heading("Tools", "What each tool gets before its arguments are read. Arguments and grants can change that for one call."),
    h("div.filters", {}, field("Search", search)), h("section.panel.tools", {}, results), none);
  return live(root, "tools", (/** @type {{tools: Tool[]}[]} */ servers) => {
    tools = servers.flatMap((server) => server.tools);
    list();
  });
}
