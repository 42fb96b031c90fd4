// A conversation with an agent: its turns, and sending the next message.
import { outcome } from "./answer.js";
import { post, runPath } from "./api.js";
import { readTurns } from "./conversation.js";
import { subjectOf } from "./decision_form.js";
import { badge, fill, make } from "./dom.js";
import { RunPanel } from "./run.js";
import { recall, remember } from "./session.js";

/** `crypto.randomUUID` is missing from a page that came over plain HTTP. */
export function randomName() {
  const numbers = [...crypto.getRandomValues(new BigUint64Array(2))];
  return `console-${numbers.map((number) => number.toString(36)).join("")}`;
}

/** A message keeps its key until it is known to have arrived, so sending it again starts no more. */
async function startRun(request) {
  // Files are too large to remember. Their names and sizes stand for them.
  const files = request.attachments.map(({ name, data }) => [name, data.length]);
  const text = JSON.stringify({ ...request, attachments: files });
  const unconfirmed = recall("unconfirmed");
  const key = unconfirmed?.text === text ? unconfirmed.key : randomName();
  remember("unconfirmed", { text, key });
  const report = await post("v1/runs", request, { "Idempotency-Key": key });
  remember("unconfirmed");
  return report;
}

/** Gives false if the run has just ended, so that the words must start a turn of their own. */
async function sendMessage(run, text) {
  try {
    await post(`${runPath(run)}/messages`, { text });
    return true;
  } catch (error) {
    if (error.status === 409) return false;
    throw error;
  }
}

/** All that can be shown to a token that may start a run, but not read one. */
class ReportPanel {
  element = make("article.card.run");

  constructor(run) {
    this.refresh(run);
  }

  refresh(report) {
    this.run = { input: this.run?.input, ...report };
    const { status, input, pending } = this.run;
    const wait = (call) => {
      const title = call.question ? "The agent asks" : "Waiting for a member of staff";
      return make("section.decision.paused", {}, make("h3", {}, title), subjectOf(call));
    };
    const head = make("div.head", {}, badge(status));
    fill(this.element, head, make("p.prose.input", {}, input), pending.map(wait), outcome(report));
  }
}

export class Chat {
  element = make("div.stack.chat");
  #panels = new Map();
  #page;
  #name;
  #changed;
  #mayRead;

  /** `changed` is called whenever `question` may have changed. */
  constructor(page, name, changed) {
    this.#page = page;
    this.#name = name;
    this.#changed = changed;
    this.#mayRead = page.caller.can.includes("read");
  }

  /** What the latest turn asks of the user, if anything. */
  get question() {
    return this.#latest?.run?.pending.find(({ kind }) => kind === "question");
  }

  get #latest() {
    return [...this.#panels.values()].at(-1);
  }

  /** Shows the turns that there already are, and gives them. */
  async load(scope) {
    const turns = this.#mayRead
      ? await readTurns({ conversation: this.#name, scope }, this.#page.signal)
      : (recall(`turns ${this.#name}`) ?? []);
    for (const run of turns) this.#add(run);
    this.#scrollToLatest();
    return turns;
  }

  /** Whether words that are sent now reach the latest turn while it works. */
  get isWorking() {
    return this.#latest?.run?.status === "running";
  }

  /** Answers the open question, speaks to the turn that works, or else starts one with `setting`. */
  async send(input, setting, attachments) {
    const wait = !this.#mayRead;
    const { question } = this;
    const isPlain = attachments.length === 0;
    if (isPlain && this.isWorking && (await sendMessage(this.#latest.run.run, input))) return;
    if (isPlain && question) {
      const panel = this.#latest;
      const decision = { id: question.id, answer: input, wait };
      panel.refresh(await post(`${runPath(panel.run.run)}/resume`, decision));
    } else {
      const conversation = this.#name;
      const report = await startRun({ ...setting, input, attachments, conversation, wait });
      this.#add({ ...report, input });
      this.#scrollToLatest();
    }
    const shown = [...this.#panels.values()].map(({ run }) => run);
    if (wait) remember(`turns ${this.#name}`, shown);
    this.#changed();
  }

  async #scrollToLatest() {
    await Promise.all([...this.#panels.values()].map(({ drawn }) => drawn));
    this.#latest?.element.scrollIntoView();
  }

  #add(run) {
    if (this.#panels.has(run.run)) return;
    const panel = this.#mayRead
      ? new RunPanel(this.#page, run, this.#changed)
      : new ReportPanel(run);
    this.#panels.set(run.run, panel);
    this.element.append(panel.element);
  }
}
