// The card of a call that waits, and then of what came of it.
//
// A card changes its height only at its own reader's bidding. If it shrank or left when it was
// decided, the next customer's Approve would slide under the pointer.
import { post, runPath } from "./api.js";
import { decisionForm, subjectOf } from "./decision_form.js";
import { badge, button, fill, make } from "./dom.js";
import { dotted, formatTime, formatValue, reveal } from "./format.js";
import { markdown } from "./markdown.js";
import { fateOf, hasEnded, mayDecide, waitId, whoCancelled, whoDecided } from "./waits.js";

const titles = {
  approval: "Approve this call?",
  question: "The agent asks",
  external: "This call is yours to perform",
  unknown_outcome: "Did this call take effect?",
};

function waitingView(caller, pending, decide) {
  const mine = mayDecide(caller, pending);
  const preamble = pending.kind === "unknown_outcome" ? "Its outcome is unknown:" : "Note that";
  const onlooker = mayDecide({ can: ["run"] }, pending) ? "the user" : "a member of staff";
  const saidSince = (turn) =>
    make("p.notice.paused.prose", {}, make("b", {}, "The user has said since: "), turn);
  return [
    make("h3", {}, mine ? titles[pending.kind] : `Waiting for ${onlooker}`),
    pending.reason && make("p.faint", {}, `${preamble} ${pending.reason}.`),
    pending.expires && make("p.faint.small", {}, `Expires ${formatTime(pending.expires)}`),
    pending.later_turns?.map(saidSince),
    mine ? decisionForm(pending, decide) : subjectOf(pending),
  ];
}

/** The call on one line, with the arguments that it was given in the end. */
function callLine(pending, decision) {
  if (pending.question) return markdown(pending.question);
  const values = decision?.verdict === "edit" ? decision.value : pending.arguments;
  const pair = ([name, value]) => `${reveal(name)}: ${formatValue(value, 0)}`;
  const pairs = dotted(...Object.entries(values ?? {}).map(pair));
  return make("p.prose.small", {}, make("b.code", {}, reveal(pending.tool)), " ", pairs);
}

function decidedView(run, pending, { decision, result }) {
  const { verdict, value } = decision?.body ?? {};
  const undecided = run.status === "cancelled" ? whoCancelled(run) : "No longer waiting";
  const spoken = verdict === "deny" || verdict === "answer";
  const failed = result?.body.failed;
  return [
    make(
      "div.row",
      {},
      make("h3", {}, decision ? whoDecided(decision.body) : undecided),
      !spoken && failed && badge("failed", result.body.ran ? "the call failed" : "not run"),
      decision && make("time.figures", { dateTime: decision.time }, formatTime(decision.time)),
    ),
    !spoken && result && make(`p.notice.prose.${failed ? "bad" : "good"}`, {}, result.body.text),
    callLine(pending, decision?.body),
    spoken && value && make("p.prose.input", {}, formatValue(value)),
  ];
}

function toneOf({ decision, result }) {
  if (!decision) return "cancelled";
  return decision.body.verdict === "deny" || result?.body.failed ? "bad" : "good";
}

export class DecisionCard {
  element = make("section.decision", { tabIndex: -1 });
  /** Whether the call no longer waits. */
  settled = false;
  /** Whether nothing more will come of it. */
  final = false;
  #caller;
  #run;
  #pending;
  #changed;
  #sequel;
  #shown = "";

  /** `changed` is called when the run should be read again. `sequel` shows how the run went on. */
  constructor(caller, run, pending, { changed, sequel = () => null }) {
    this.#caller = caller;
    this.#run = run;
    this.#changed = changed;
    this.#sequel = sequel;
    this.#offer(pending);
  }

  /** Takes the call as a report has it now. Its id changes when the user has said more. */
  stillWaits(pending) {
    if (this.settled || pending.id === this.#pending.id) return;
    if (!mayDecide(this.#caller, pending)) return;
    this.#pending = pending;
    const review = () => {
      this.#offer(pending);
      this.element.focus({ preventScroll: true });
    };
    this.#replace("paused", [
      make("h3", {}, "The user has said more"),
      make("div", {}, button("button.review", "Read it, then decide", review)),
      callLine(pending),
    ]);
  }

  /** Takes the run with its `entries`. */
  update(run) {
    const id = waitId(this.#pending);
    const fate = fateOf(run, id);
    if (!fate) {
      const pending = run.pending.find((each) => waitId(each) === id);
      if (pending) this.stillWaits(pending);
      return;
    }
    this.settled = true;
    this.final = hasEnded(run);
    const state = `${run.status} ${run.entries.length}`;
    if (state === this.#shown) return;
    this.#shown = state;
    this.#replace(toneOf(fate), [decidedView(run, this.#pending, fate), this.#sequel(run)]);
  }

  runWasDeleted() {
    this.settled = this.final = true;
    this.#replace("cancelled", make("h3", {}, "This run has been deleted"));
  }

  #offer(pending) {
    this.#pending = pending;
    this.element.style.height = "";
    this.element.className = "decision paused";
    const decide = (decision) => this.#decide(pending, decision);
    fill(this.element, waitingView(this.#caller, pending, decide));
  }

  async #decide({ id }, decision) {
    try {
      await post(`${runPath(this.#run)}/resume`, { id, wait: false, ...decision });
      if (!this.settled) this.#replace("running", make("h3", {}, "Decision sent…"));
      this.settled = true;
    } finally {
      // After a refusal too, since the likeliest cause is that a colleague was quicker.
      this.#changed();
    }
  }

  #replace(tone, content) {
    const { element } = this;
    if (element.isConnected) element.style.height ||= `${element.getBoundingClientRect().height}px`;
    const focused = element.contains(document.activeElement);
    element.className = `decision ${tone}`;
    fill(element, content);
    if (focused) element.focus({ preventScroll: true });
  }
}
