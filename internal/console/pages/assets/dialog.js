// Dialogs, which end with the page, the session or the thing that they are about.

/** @type {Map<HTMLDialogElement, () => void>} */
const open = new Map();

/** @param {HTMLDialogElement} dialog @returns {Promise<void>} when it has closed */
export function showDialog(dialog) {
  document.body.append(dialog);
  dialog.addEventListener("close", () => closeDialog(dialog));
  dialog.showModal();
  return new Promise((closed) => open.set(dialog, closed));
}

/** Does not wait for the close event, which comes a frame later. @param {HTMLDialogElement} dialog */
export function closeDialog(dialog) {
  dialog.close();
  dialog.remove();
  open.get(dialog)?.();
  open.delete(dialog);
}

/** @param {(about: string) => boolean} ended is given each dialog's data-about, or ""; without it, all close */
export function closeDialogs(ended = () => true) {
  for (const dialog of open.keys()) if (ended(dialog.dataset.about ?? "")) closeDialog(dialog);
}
