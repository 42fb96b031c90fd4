// The controls of a call that waits. One form is there at a time, so that no button can approve
// the original arguments while changed ones are on the screen.
import { argumentList, argumentsEditor, jsonEditor } from "./call_arguments.js";
import { button, field, fill, form, make } from "./dom.js";
import { reveal } from "./format.js";
import { markdown } from "./markdown.js";

/** The verdicts for each kind of wait, with their buttons' labels. The first is the usual one. */
const choices = {
  approval: { approve: "Approve", edit: "Edit", deny: "Deny" },
  question: { answer: "Answer", deny: "Decline" },
  external: { result: "Give the result", deny: "Deny" },
  unknown_outcome: { result: "Give the result", approve: "Run it again", deny: "Deny" },
};

const submitLabels = {
  edit: "Approve as edited",
  deny: "Deny the call",
  answer: "Send the answer",
  result: "Send the result",
};

function textEditor(label, required) {
  const box = make("textarea", { rows: 2, required });
  return { element: field(label, box), read: () => box.value };
}

function editorFor(verdict, pending) {
  if (verdict === "edit") return argumentsEditor(pending.arguments);
  if (verdict === "result") return jsonEditor("The result");
  if (verdict === "answer") return textEditor("Your answer", true);
  return textEditor("The reason, which the agent is told", false);
}

/** The question, or the tool and what it would be given. */
export function subjectOf({ question, tool, arguments: values }) {
  return question ? markdown(question) : [make("b.code", {}, reveal(tool)), argumentList(values)];
}

/** `decide` takes the fields of a decision, and may throw. */
export function decisionForm(pending, decide) {
  const holder = make("div.stack");

  // A shorter form leaves the height as it was, or the next card would come up to the pointer.
  const show = (...content) => {
    holder.style.minHeight = `${holder.getBoundingClientRect().height}px`;
    return fill(holder, content);
  };

  const offer = () => {
    const choice = ([verdict, label], index) => {
      const tag = index ? "button" : "button.primary";
      const open = () => ask(verdict, editorFor(verdict, pending));
      const made = verdict === "approve" ? make(tag, {}, label) : button(tag, label, open);
      return Object.assign(made, { value: verdict });
    };
    const buttons = Object.entries(choices[pending.kind]).map(choice);
    const approve = () => decide({ approve: true });
    return show(subjectOf(pending), form("form.row.actions", approve, buttons));
  };

  const ask = (verdict, editor) => {
    const back = () => offer().querySelector(`[value=${verdict}]`).focus();
    const asJson = () => {
      let values = pending.arguments;
      try {
        values = editor.read();
      } catch {
        // A box that cannot be read leaves the call's own arguments to start from.
      }
      ask(verdict, { ...jsonEditor("Arguments", values), whole: true });
    };
    const editing = verdict === "edit";
    const actions = make(
      "div.row.actions",
      {},
      make("button.primary", { value: "send" }, submitLabels[verdict]),
      button("button", "Back", back),
      editing && !editor.whole && button("button.quiet", "Edit as JSON", asJson),
    );
    const send = () => decide({ [verdict]: editor.read() });
    const subject = editing ? make("b.code", {}, reveal(pending.tool)) : subjectOf(pending);
    show(subject, form("form", send, editor.element, actions));
    holder.querySelector("input, textarea").focus({ preventScroll: true });
  };

  return offer();
}
