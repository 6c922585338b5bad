// Second factors: asks for one, and speaks WebAuthn to the browser.

import { action, actionButton } from "./action.js";
import { get, post } from "./api.js";
import { closeDialog, showDialog } from "./dialog.js";
import { field, h } from "./dom.js";

/** @typedef {{token: string, response: object}} Ceremony */
/** @typedef {{code?: string, passkey?: Ceremony}} Proof */
/** @typedef {{id: string, kind: "totp" | "passkey", created: string}} Factor */
/** @typedef {{factors: Factor[], member?: string}} Factors member is the viewer's name in a team */

/** @param {string} token @param {Promise<Credential | null>} pending @returns {Promise<Ceremony>} */
async function finish(token, pending) {
  const credential = await pending.catch((error) => {
    throw new Error(error.name === "InvalidStateError" ? "this device's passkey is enrolled already" : "no passkey was used: it was cancelled, or the browser found none. If it is lost, see the Security page");
  });
  return { token, response: /** @type {PublicKeyCredential} */ (credential).toJSON() };
}

function checkSupport() {
  if (!window.PublicKeyCredential?.parseRequestOptionsFromJSON) throw new Error("this browser cannot use passkeys here: update it, or use one-time codes");
}

export async function createPasskey() {
  checkSupport();
  /** @type {{token: string, options: PublicKeyCredentialCreationOptionsJSON}} */
  const { token, options } = await post("passkey/begin");
  return finish(token, navigator.credentials.create({ publicKey: PublicKeyCredential.parseCreationOptionsFromJSON(options) }));
}

/** @param {string} purpose */
async function usePasskey(purpose) {
  checkSupport();
  /** @type {{token: string, options: PublicKeyCredentialRequestOptionsJSON}} */
  const { token, options } = await post("passkey/challenge", { purpose });
  return finish(token, navigator.credentials.get({ publicKey: PublicKeyCredential.parseRequestOptionsFromJSON(options) }));
}

/** Says how to start again without a factor. @param {string} [member] */
export function recovery(member) {
  if (!member) return ["run ", h("code", {}, "mcpgate enroll --reset"), " in a terminal, which removes them all."];
  return ["ask whoever runs mcpgate to run ", h("code", {}, "mcpgate enroll --reset"), " for ", h("code", {}, member), ", which removes them all."];
}

export function codeInput() {
  return h("input.code", { name: "code", inputmode: "numeric", autocomplete: "one-time-code", required: true });
}

/**
 * Runs an action with a second factor, asking until it works or the person gives up.
 * @param {string} purpose what the proof is bound to
 * @param {string} title
 * @param {(proof: Proof) => Promise<string>} run returns what came of it
 * @returns {Promise<string | void>}
 */
export async function withProof(purpose, title, run) {
  /** @type {Factors} */
  const { factors, member } = await get("factors");
  const kinds = factors.map(({ kind }) => kind);
  if (!kinds.length) throw new Error("you have no passkey or one-time codes yet: add one on the Security page");
  if (!kinds.includes("totp")) return run({ passkey: await usePasskey(purpose) });

  const code = codeInput();
  /** @param {Proof} proof */
  async function attempt(proof) {
    code.select();
    const said = await run(proof);
    closeDialog(dialog);
    return said;
  }
  const dialog = h("dialog", { "aria-label": "Show that it is you", "data-about": purpose.split(" ")[0] },
    h("h2", {}, "Show that it is you"),
    h("p.muted", {}, title),
    kinds.includes("passkey") && actionButton({ class: "primary", name: "passkey" }, "Use a passkey", async () => attempt({ passkey: await usePasskey(purpose) })),
    h("form", { submit: action(() => attempt({ code: code.value.replaceAll(" ", "") })) },
      field("One-time code", code), h("button", {}, "Confirm"), h("button", { type: "button", click: () => closeDialog(dialog) }, "Cancel")),
    h("p.problem", { role: "alert" }),
    h("details.muted", {}, h("summary", {}, "Lost it?"), "With no factor left, ", ...recovery(member)));
  await showDialog(dialog);
}
