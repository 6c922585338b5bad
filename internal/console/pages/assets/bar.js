// The bar that is on every page: who is signed in.

import { actionButton } from "./action.js";
import { fill, h } from "./dom.js";
import { signOut } from "./session.js";

/** @typedef {{name: string, owner: boolean, sessions: boolean, waiting: number, drafts: number, changes: number}} Status */

/** @returns {[HTMLElement, (status: Status) => void]} */
export function barView() {
  const name = h("b");
  const who = h("span.who", { hidden: true }, name, actionButton({ name: "sign-out" }, "Sign out", signOut));
  return [h("div", {}, who), (status) => {
    who.hidden = status.owner;
    fill(name, status.name);
  }];
}
