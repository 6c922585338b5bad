// Rules for what has been approved again and again. The page changes no config.

import { actionButton } from "./action.js";
import { counted, empty, fill, h, heading } from "./dom.js";
import { live } from "./live.js";
import { table } from "./rows.js";

/** @typedef {{config: string, saved: number, meaning: string, yaml: string}} Suggestion */

/** @param {Suggestion} suggestion */
function cells({ config, saved, meaning, yaml }) {
  return [
    h("div", {}, h("p", {}, meaning), h("pre", {}, yaml), h("p.muted", {}, "Goes under gate.rules", config ? ` in ${config}` : "; whoever runs mcpgate can add it")),
    h("span", {}, `Would have saved ${counted(saved, "prompt")}`),
    actionButton({ name: "copy" }, "Copy", async () => {
      await navigator.clipboard.writeText(yaml);
      return "Copied. It takes effect once it is in the config.";
    }),
  ];
}

/** @type {import("./main.js").Page} */
export function suggestionsPage(root) {
  const none = empty("No rule to suggest", "Approve the same kind of call twice, and a rule for it is listed here.");
  const key = (/** @type {Suggestion} */ suggestion) => suggestion.config + suggestion.yaml;
  const [list, draw] = table(["Rule", "On the record", "Action"], { key, cells, empty: none, gone: "No longer suggested." });
  const lead = "Narrow rules for what you keep approving, checked by replaying the record. None covers a critical call, an interpreter or anything that was refused.";
  fill(root, heading("Suggestions", lead), h("div.panel.grants", {}, list), none);
  return live(root, "suggestions", draw);
}
