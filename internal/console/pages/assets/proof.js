// Second factors: asks for one, and speaks WebAuthn to the browser.

import { get, post } from "./api.js";
import { explain, field, fill, h } from "./dom.js";

/** @typedef {{token: string, response: object}} Ceremony */
/** @typedef {{code?: string, passkey?: Ceremony}} Proof */
/** @typedef {{id: string, kind: "totp" | "passkey", created: string}} Factor */

/** @param {string} token @param {Promise<Credential | null>} pending @returns {Promise<Ceremony>} */
async function finish(token, pending) {
  const credential = await pending.catch((error) => {
    throw new Error(error.name === "InvalidStateError" ? "this device's passkey is enrolled already" : "no passkey was used: it was cancelled, or the browser found none");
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

export function codeInput() {
  return h("input.code", { name: "code", inputmode: "numeric", autocomplete: "one-time-code", required: true });
}

/**
 * Runs an action with a second factor, asking until it works or the person gives up.
 * @param {string} purpose what the proof is bound to
 * @param {string} title
 * @param {(proof: Proof) => Promise<void>} action
 * @returns {Promise<void>}
 */
export async function withProof(purpose, title, action) {
  /** @type {Factor[]} */
  const factors = await get("factors");
  const kinds = factors.map(({ kind }) => kind);
  if (!kinds.length) throw new Error("you have no passkey or one-time codes yet: add one on the Security page");
  if (!kinds.includes("totp")) return action({ passkey: await usePasskey(purpose) });

  const problem = h("p.problem", { role: "alert" });
  const code = codeInput();
  /** @param {Proof | Promise<Proof>} proof */
  async function attempt(proof) {
    try {
      await action(await proof);
      dialog.close();
    } catch (error) {
      fill(problem, explain(error));
      code.select();
    }
  }
  /** @param {Event} event */
  function submit(event) {
    event.preventDefault();
    attempt({ code: code.value.replaceAll(" ", "") });
  }
  const dialog = h("dialog", { "aria-label": "Show that it is you" },
    h("h2", {}, "Show that it is you"),
    h("p.muted", {}, title),
    kinds.includes("passkey") && h("button.primary", { name: "passkey", click: () => attempt(usePasskey(purpose).then((passkey) => ({ passkey }))) }, "Use a passkey"),
    h("form", { submit }, field("One-time code", code), h("button", {}, "Confirm"), h("button", { type: "button", click: () => dialog.close() }, "Cancel")),
    problem);
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((closed) => dialog.addEventListener("close", closed));
  dialog.remove();
}
