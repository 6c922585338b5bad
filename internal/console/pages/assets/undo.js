// Shows what an undo would do and, on a yes, has exactly that done.

import { actionButton } from "./action.js";
import { act, post } from "./api.js";
import { closeDialog, showDialog } from "./dialog.js";
import { counted, h } from "./dom.js";
import { filesList, skippedView } from "./files.js";

/** @typedef {{call?: number, key?: string}} Part some of a session's changes; without either, all */
/** @typedef {{files: import("./files.js").File[], skipped: import("./files.js").Skip[], token?: string, digest?: string, session?: string, problem?: string}} Undo */

const stepLabels = { added: "bring back", modified: "restore", deleted: "remove" };

/**
 * @param {{id: string, folder: string}} session @param {Part} part @param {string} title
 * @param {(result: Undo) => void} done
 */
export async function offerUndo({ id, folder }, part, title, done) {
  /** @type {Undo} */
  const plan = await post(`sessions/${id}/plan`, part);
  const confirm = actionButton({ class: "primary", name: "confirm" }, `Change ${counted(plan.files.length, "file")}`, async () => {
    const result = await act(`sessions/${id}/undo`, { token: plan.token });
    closeDialog(dialog);
    done(result);
  });
  const files = h("div");
  const dialog = h("dialog.plan", { "aria-label": title },
    h("header", {}, h("h2", {}, title), h("p.muted", {}, plan.token ? "Nothing has changed yet. You can undo this too." : "There is nothing to undo.")),
    h("div.body", {}, skippedView(plan.skipped, folder), files),
    h("div.decide", {}, h("p.problem", { role: "alert" }), plan.token && confirm, h("button", { name: "cancel", autofocus: true, click: () => closeDialog(dialog) }, "Close")));
  filesList(files, {
    folder, title: "What would change", label: (file) => stepLabels[file.change],
    diffOf: (file) => post(`sessions/${id}/diff`, { ...part, plan: plan.digest, file: file.key }),
  })(plan.files);
  showDialog(dialog);
}
