// Asking before something that cannot be undone.
import { button, form, make } from "./dom.js";

/** The way back has the focus, so that a key that is held down changes nothing. */
export function confirmThen({ question, consequence, yes, no }, action) {
  const dialog = make("dialog", { ariaLabel: question, onclose: () => dialog.remove() });
  const back = Object.assign(
    button("button", no, () => dialog.close()),
    { autofocus: true },
  );
  const confirmed = async () => {
    await action();
    dialog.close();
  };
  const actions = make("div.row.actions", {}, back, make("button.danger", {}, yes));
  const words = [make("h2", {}, question), make("p", {}, consequence)];
  dialog.append(form("form", confirmed, words, actions));
  document.querySelector("main").append(dialog);
  dialog.showModal();
}
