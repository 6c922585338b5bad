// What each tool gets now, in each process that runs.

import { modeLabel, nameOf } from "./bar.js";
import { decisionLabel } from "./decisions.js";
import { counted, empty, field, fill, h, heading, levelBadge, sentence, words } from "./dom.js";
import { live } from "./live.js";
import { rows, table } from "./rows.js";

/** @typedef {import("./bar.js").Process} Process */
/** @typedef {{decision: string, when: string}} Exception */
/** @typedef {{name: string, description: string, class: string, level?: string, decision: string, runs: boolean, reason: string, exceptions?: Exception[], in: number[]}} Tool */
/** @typedef {{name: string, in: number[], problems?: string[], tools: Tool[]}} Server */
/** @typedef {Tool & {only: string}} Row only names its processes, if the others that have the server differ */

/** @param {Row} tool */
function cells(tool) {
  const name = h("code", {}, tool.name);
  const observed = tool.runs && tool.decision !== "allow";
  const exceptions = tool.exceptions ?? [];
  return [
    h("div", {}, tool.description ? h("details", {}, h("summary", {}, name), h("p.description", {}, tool.description)) : name, tool.only && h("p.only", {}, tool.only)),
    h("span.class", {}, levelBadge(tool.level), words(tool.class || "no class")),
    h("div.decisions", {},
      observed && h("p", {}, h("span.decision", { "data-group": "allowed" }, "runs unasked"), h("span.muted", {}, " in observe mode. If enforced:")),
      ...exceptions.map(({ decision, when }) => h("p", {}, decisionLabel(decision), ` ${when}`)),
      h("p", {}, decisionLabel(tool.decision), exceptions.length > 0 && " otherwise"),
      h("p.muted", {}, tool.reason)),
  ];
}

/** All that a row says, and that a decision asks, whatever it is called. @param {Server} server @param {Row} tool */
function textOf(server, tool) {
  const decisions = [tool.decision, ...(tool.exceptions ?? []).map(({ decision }) => decision)];
  const asks = decisions.some((decision) => ["ask_user", "approval_required", "require_stronger_auth"].includes(decision));
  const observed = tool.runs && tool.decision !== "allow";
  return words([
    server.name, tool.name, tool.description, tool.only, tool.level, tool.class || "no class", tool.reason, ...decisions,
    ...(tool.exceptions ?? []).map(({ when }) => when), asks && "asks asked", observed && "runs unasked in observe mode",
  ].filter(Boolean).join(" ").toLowerCase());
}

/** @param {string} name */
function serverPanel(name) {
  const [about, problems] = [h("span.muted"), h("div")];
  const [list, drawTools] = table(["Tool", "Class", "Decision"], { key: (/** @type {Row} */ tool) => `${tool.name} ${tool.only && tool.in}`, cells });
  return { about, problems, list, drawTools, panel: h("section.panel.tools", {}, h("header", {}, h("h2", {}, name), about), problems, h("div", {}, list)) };
}

/** @type {import("./main.js").Page} */
export function toolsPage(root, _, query) {
  /** @type {{processes: Process[], servers: Server[]}} */
  let now = { processes: [], servers: [] };
  /** @type {Map<string, ReturnType<serverPanel>>} */
  const panels = new Map();
  const panelOf = (/** @type {string} */ name) => panels.get(name) ?? /** @type {ReturnType<serverPanel>} */ (panels.set(name, serverPanel(name)).get(name));
  const search = h("input", { type: "search", value: query.get("search") ?? "", placeholder: "Name, decision, reason…", input: () => {
    history.replaceState(null, "", search.value ? `#tools?${new URLSearchParams({ search: search.value })}` : "#tools");
    list();
  } });
  const [processes, results, count, none] = [h("div"), h("div"), h("span.muted", { role: "status" }), h("div")];
  const drawServers = rows(results, { key: (/** @type {string} */ name) => name, view: (name) => panelOf(name).panel, gone: "This server has gone." });
  const drawProcesses = rows(processes, {
    key: (/** @type {Process} */ process) => JSON.stringify(process),
    view: (process) => h("p.process", {}, modeLabel(process.mode), h("b", {}, nameOf(process, now.processes)), h("span.muted", {}, [process.folder, process.config].filter(Boolean).join(" · ")),
      process.silent && h("span.problem", {}, "It does not answer, so its tools are missing here.")),
    gone: "This process has ended or changed.",
  });

  function list() {
    const wanted = search.value.toLowerCase().split(/\s+/).map(words);
    const names = (/** @type {number[]} */ indexes) => [...new Set(indexes.map((i) => nameOf(now.processes[i], now.processes)))].join("; ");
    let [found, total] = [0, 0];
    const shown = now.servers.filter((server) => {
      const all = server.tools.map((tool) => ({ ...tool, only: tool.in.length < server.in.length ? names(tool.in) : "" }));
      const tools = all.filter((tool) => {
        const text = textOf(server, tool);
        return wanted.every((part) => text.includes(part));
      });
      const size = (/** @type {Row[]} */ some) => new Set(some.map(({ name }) => name)).size;
      const { about, problems, list, drawTools } = panelOf(server.name);
      fill(about, counted(size(all), "tool"), server.in.length < now.processes.length && ` · ${names(server.in)}`);
      fill(problems, ...(server.problems ?? []).map((problem) => h("p.note", {}, sentence(problem))));
      drawTools(tools);
      list.hidden = !tools.length;
      [found, total] = [found + size(tools), total + size(all)];
      return tools.length > 0 || wanted.every((part) => words(server.name.toLowerCase()).includes(part));
    });
    drawServers(shown.map(({ name }) => name));
    fill(count, found < total && `${found} of ${counted(total, "tool")}`);
    fill(none, !shown.length && empty("No tools", now.servers.length ? "None matches that search." : "No server is behind mcpgate now. A client's servers appear here while it runs."));
  }

  fill(root, heading("Tools", "What a call to each tool gets now. Riskier arguments, such as a path that holds secrets, can make one call stricter."),
    h("p.note.while-away", {}, "While you are away, a call that would ask is saved as a draft instead."),
    h("section.panel.processes", {}, processes), h("div.filters.searching", {}, field("Search", search), count), results, none);
  return live(root, "tools", (/** @type {typeof now} */ data) => {
    now = data;
    drawProcesses(data.processes.filter((process) => process.folder || process.idle));
    list();
  });
}
