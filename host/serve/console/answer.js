// How a run came out, and its answer while that is being written.
import { fill, make } from "./dom.js";
import { explainFailure } from "./errors.js";
import { fileButtons } from "./files.js";
import { formatJson } from "./format.js";
import { markdown } from "./markdown.js";
import { whoCancelled } from "./waits.js";

function failure(error) {
  const details = [make("summary", {}, "Details"), make("p.prose.small", {}, error.message)];
  return make("div.notice.bad", {}, explainFailure(error), make("details", {}, details));
}

export function outcome(report) {
  if (report.status === "cancelled") {
    return [make("p.notice", {}, `${whoCancelled(report)}.`), fileButtons(report)];
  }
  const typed = report.output !== undefined && typeof report.output !== "string";
  const answer = () =>
    typed ? make("pre", {}, formatJson(report.output)) : markdown(report.answer);
  return [
    report.error && failure(report.error),
    report.answer && make("div.answer", {}, answer()),
    fileButtons(report),
    report.finish_reason && make("p.faint", {}, "This answer was stopped before its end."),
    report.unconfirmed &&
      make("p.faint", {}, "The strategy's own checks did not pass this answer."),
  ];
}

/** The reply that the model is writing, which may turn out to be the answer. */
export class Draft {
  element = make("div.answer.live");
  #key;
  #text = "";
  #timer;

  add({ key, body }) {
    this.#text = (key === this.#key ? this.#text : "") + body.text;
    this.#key = key;
    // All of the text is read again each time, so pieces that come together are drawn together.
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      fill(this.element, this.#text && markdown(this.#text));
    }, 50);
  }

  /** The next piece begins the text again. What is shown stays until then. */
  rewind() {
    this.#key = undefined;
  }

  clear() {
    this.#text = "";
    fill(this.element);
  }
}
