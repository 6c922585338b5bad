// What runs without asking, and revoking it.

import { actionButton } from "./action.js";
import { act } from "./api.js";
import { empty, fill, h, heading, sentence, when } from "./dom.js";
import { live } from "./live.js";
import { table } from "./rows.js";

/** @typedef {{id: string, choice: string, principal: string, server: string, tool: string, covers: string, by: string, created: string, expires?: string}} Grant */

/** @param {Grant} grant */
function cells(grant) {
  return [
    h("div", {}, h("code", {}, grant.tool || grant.server), h("p.muted", {}, sentence(grant.covers))),
    h("span", {}, grant.expires ? h("p", {}, "Until ", when(grant.expires)) : grant.choice !== "session" && "Until revoked", grant.choice === "session" && "Ends with its session"),
    h("span.muted", {}, "given ", when(grant.created), grant.by !== "local" && ` by ${grant.by} for ${grant.principal}`),
    actionButton({ name: "revoke" }, "Revoke", async () => {
      await act(`grants/${grant.id}/revoke`);
      return `Revoked: ${grant.tool || grant.server}`;
    }),
  ];
}

/** @type {import("./main.js").Page} */
export function grantsPage(root) {
  const none = empty("No grants", "Allow a call for the session or always, and it is listed here.");
  const [list, draw] = table(["Allows", "Lasts", "Origin", "Action"], { key: (/** @type {Grant} */ grant) => grant.id, cells, empty: none, gone: "This grant has ended." });
  fill(root, heading("Grants", "What runs without asking because you said so. Revoking takes effect at once, in every process."), h("div.panel.grants", {}, list), none);
  return live(root, "grants", draw);
}
