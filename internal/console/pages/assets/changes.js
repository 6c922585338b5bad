// Servers whose tools differ from their pins.

import { answersView } from "./answer.js";
import { act } from "./api.js";
import { cardView } from "./card.js";
import { empty, fill, h, heading } from "./dom.js";
import { live } from "./live.js";
import { rows } from "./rows.js";

/** Its id is a digest of the definitions, so a further change is another card. @param {import("./card.js").Card} change */
function view(change) {
  return cardView(change, answersView(change, { yes: "Accept these tools" }, async (answer) => {
    await act(`changes/${change.id}`, answer);
    return `Accepted the tools of ${change.server}.`;
  }));
}

/** @type {import("./main.js").Page} */
export function changesPage(root) {
  const [list, none] = [h("div"), empty("Nothing has changed", "Every tool is as it was when it was pinned.")];
  fill(root, heading("Changed tools", "A tool whose definition has changed does not run until you accept it. Look for text that gives the model orders."), list, none);
  return live(root, "changes", rows(list, { key: (change) => change.id, view, empty: none, gone: "These tools were accepted, or have changed again." }));
}
