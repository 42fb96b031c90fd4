// The card on which a person decides a call that waits.
import { parseJson, post, runPath } from "./api.js";
import { badge, field, fill, form, make } from "./dom.js";
import { formatJson } from "./format.js";

const kinds = {
  approval: { title: "Approve this call?", verdicts: ["approve", "edit", "deny"] },
  question: { title: "The agent asks", verdicts: ["answer", "deny"] },
  external: { title: "This call is yours to perform", verdicts: ["result", "deny"] },
  unknown_outcome: { title: "Did this call take effect?", verdicts: ["result", "approve", "deny"] },
};

const verdicts = {
  approve: { button: "Approve" },
  edit: { button: "Edit", label: "Arguments, as JSON", submit: "Run with these", json: true },
  deny: { button: "Deny", label: "The reason, which the model is told", submit: "Deny the call" },
  answer: { button: "Answer", label: "Your answer", submit: "Send the answer" },
  result: { button: "Give the result", label: "Result, as JSON", submit: "Send", json: true },
};

function mayDecide(caller, { kind }) {
  const forTheUser = kind === "question" || kind === "external";
  return caller.can.includes("approve") || (forTheUser && caller.can.includes("run"));
}

function details(verdict, pending, decide) {
  const { label, submit, json } = verdicts[verdict];
  const value = verdict === "edit" ? formatJson(pending.arguments) : "";
  const rows = Math.min(value.split("\n").length + 1, 16);
  const required = verdict !== "deny";
  return form(
    "form",
    ({ text }) => decide({ [verdict]: json ? parseJson(text) : text }),
    field(
      label,
      make(json ? "textarea.code" : "textarea", { name: "text", value, rows, required }),
    ),
    make("button.primary", {}, submit),
  );
}

function controls(pending, decide) {
  const opened = make("div");
  const choose = async ({ verdict }) => {
    if (verdict === "approve") return decide({ approve: true });
    fill(opened, details(verdict, pending, decide))
      .querySelector("textarea")
      .focus();
  };
  const buttons = kinds[pending.kind].verdicts.map((verdict, index) => {
    const again = verdict === "approve" && pending.kind === "unknown_outcome";
    const label = again ? "Run it again" : verdicts[verdict].button;
    return make(index ? "button" : "button.primary", { name: "verdict", value: verdict }, label);
  });
  return [form("form.row", choose, buttons), opened];
}

/** `decided` is called once the decision is on disk. */
export function decisionCard(caller, run, pending, decided, context) {
  const decide = async (decision) => {
    await post(`${runPath(run)}/resume`, { id: pending.id, wait: false, ...decision });
    document.querySelector("main").focus({ preventScroll: true });
    decided();
  };
  const preamble = pending.kind === "unknown_outcome" ? "Its outcome is unknown:" : "Note that";
  return make(
    "section.card.decision",
    {},
    make("div.row", {}, make("h3", {}, kinds[pending.kind].title), badge("paused", "waiting")),
    context,
    pending.reason && make("p.faint", {}, `${preamble} ${pending.reason}.`),
    ...(pending.later_turns ?? []).map((turn) =>
      make("p.prose", {}, make("b", {}, "The user has said since: "), turn),
    ),
    pending.question
      ? make("p.prose", {}, pending.question)
      : make("pre", {}, make("b", {}, pending.tool), " ", formatJson(pending.arguments)),
    mayDecide(caller, pending)
      ? controls(pending, decide)
      : make("p.faint", {}, "Your token may not decide this."),
  );
}
