// How each kind of step looks. A step is the entries of one key: `{key, entries, live, mended, over}`.
import { badge, make } from "./dom.js";
import {
  countOf,
  dotted,
  formatElapsed,
  formatJson,
  formatTime,
  formatTokens,
  formatValue,
} from "./format.js";
import { markdown } from "./markdown.js";
import { whoDecided } from "./waits.js";

const longText = 400;

export function bodyOf(step, kind) {
  return step.entries.findLast((entry) => entry.kind === kind)?.body;
}

export function isRefused(step) {
  const first = step.entries[0]?.body;
  return Boolean(first?.tool && !first.admitted && bodyOf(step, "result"));
}

function heading(title, marks, ...figures) {
  const shown = make("span.figures", {}, dotted(...figures));
  return make("div.row", {}, make("h4", {}, title), marks, shown);
}

function took(body) {
  return body?.ms && formatElapsed(body.ms);
}

function folded(tag, text) {
  if (text.length <= longText) return make(tag, {}, text);
  const summary = make("summary", {}, `${text.slice(0, 90)}… (${text.length} characters)`);
  return make("details", {}, summary, make(tag, {}, text));
}

function argumentsOf(step) {
  const { admitted, arguments: checked, asked } = step.entries[0].body;
  const program = step.entries[0].body.routine && admitted && checked.code;
  if (program) return folded("pre", formatValue(program));
  const text = admitted ? formatJson(checked, 0) : asked || "{}";
  return !(admitted && text === "{}") && folded("pre", text);
}

function trustBadge(body) {
  return body?.exposed_by && badge("paused", "untrusted");
}

function verdictLines(entries) {
  const line = ({ policy, stage, verdict, reason, failed }) => {
    const said = [failed ? "failed" : verdict, reason].filter(Boolean).join(": ");
    return make("p.faint.small", {}, `Policy ${policy} on the ${stage}: ${said}`);
  };
  const verdicts = entries.flatMap((entry) => entry.body.verdicts ?? []);
  return verdicts.filter(({ verdict }) => verdict !== "pass").map(line);
}

function waitLine({ body: { pending } }) {
  return pending.reason && make("p.faint.small", {}, `Why it waited: ${pending.reason}.`);
}

function refusal(step) {
  const { tool } = step.entries[0].body;
  const side = (tone, title, ...content) => make(`div.side.${tone}`, {}, title, content);
  const told = make("p.prose.small", {}, bodyOf(step, "result").text);
  const corrected = step.mended?.entries[0].body.tool;
  return make(
    "div.pair",
    {},
    side("bad", heading(tool, badge("failed", "refused")), argumentsOf(step), told),
    corrected &&
      side("good", heading(corrected, badge("done", "corrected")), argumentsOf(step.mended)),
  );
}

function callBadge(step) {
  const { kind, body } = step.entries.at(-1);
  // A decision can be the last entry for long: nothing runs while another call of its step waits.
  if (body.verdict === "deny" || body.reason === "denied") return badge("failed", "denied");
  if (kind === "result") return body.failed && badge("failed", body.ran ? "failed" : "not run");
  if (step.over) return badge("cancelled", bodyOf(step, "intent") ? "no result" : "not run");
  if (kind === "pending") return badge("paused", "waiting");
  return badge("running", kind === "decision" ? "decided" : "started");
}

function decisionLine({ time, body }) {
  const { verdict, value } = body;
  const said = (verdict === "result" || Boolean(value)) && `: ${formatValue(value ?? null, 0)}`;
  const when = make("time.faint", { dateTime: time }, ` · ${formatTime(time)}`);
  return make("p.prose.small.decided", {}, make("b", {}, whoDecided(body)), said, when);
}

function call(step) {
  if (isRefused(step)) return refusal(step);
  const { tool, repairs = [] } = step.entries[0].body;
  const result = bodyOf(step, "result");
  return [
    heading(tool, [callBadge(step), trustBadge(result)], took(result)),
    argumentsOf(step),
    repairs.map((repair) => make("p.faint.small", {}, `Repaired: ${repair}`)),
    verdictLines(step.entries),
    // While it still waits, its card has the reason.
    step.entries
      .slice(0, -1)
      .filter((entry) => entry.kind === "pending")
      .map(waitLine),
    step.entries.filter((entry) => entry.kind === "decision").map(decisionLine),
    result && folded(result.failed ? "pre.result.bad" : "pre.result", result.text),
  ];
}

/** A reply with no calls is most often the answer, which has a place of its own. */
function asWritten(text) {
  return make("details", {}, make("summary", {}, "What it wrote"), make("pre", {}, text));
}

function summary(body) {
  return [
    heading("Summary of old steps", null, formatTokens(body.usage ?? {}), took(body)),
    body.error ? make("p.small.bad", {}, body.error) : folded("p.prose.small", body.text),
  ];
}

function reply({ kind, body }) {
  if (kind === "summary") return summary(body);
  if (kind === "failure") return [heading("Model", badge("failed")), make("p.bad", {}, body.error)];
  const calls =
    body.calls && make("span.faint", {}, `asks for ${countOf(body.calls.length, "call")}`);
  const marks = body.refused ? badge("failed", "refused") : calls;
  return [
    heading("Model", marks, body.model, formatTokens(body.usage ?? {}), took(body)),
    body.text && (body.calls?.length ? markdown(body.text) : asWritten(body.text)),
    verdictLines([{ body }]),
    body.refused && make("p.prose.small.bad", {}, body.refused),
  ];
}

function subRun(step) {
  const { strategy, task } = bodyOf(step, "start");
  const answer = bodyOf(step, "answer");
  return [
    heading(strategy, make("span.faint", {}, "sub-run")),
    folded("p.prose", task ?? ""),
    answer && folded(answer.error ? "pre.result.bad" : "pre.result", answer.error ?? answer.text),
  ];
}

function retrieval(body) {
  const { query, hits, failures = [] } = body;
  const hitLine = (hit) => make("li", {}, `${hit.title || hit.id} (${hit.source})`);
  return [
    heading("Search", trustBadge(body), countOf(hits.length, "hit")),
    make("pre", {}, query),
    make("ul.small", {}, hits.map(hitLine)),
    failures.map((failure) => make("p.small.bad", {}, failure)),
  ];
}

function recorded(step) {
  const { kind, body } = step.entries[0];
  if (["reply", "failure", "summary"].includes(kind)) return step.entries.map(reply);
  if (body.tool) return call(step);
  if (kind === "start") return subRun(step);
  if (kind === "retrieve") return retrieval(body);
  if (kind === "step") return [heading(body.kind), folded("p.prose", body.text)];
  if (kind === "review")
    return [heading(`Review of the ${body.verdicts[0].stage}`), verdictLines(step.entries)];
  if (kind === "message") return [heading("Message from the user"), folded("p.prose", body.text)];
  if (kind === "attached") return heading("Attachments read");
  if (kind === "clock") return heading("Clock read");
  if (kind === "plugins") {
    const names = body.plugins.map(({ name, version }) => `${name} ${version ?? ""}`.trim());
    return heading(`Now with ${names.join(", ")}`);
  }
  if (kind === "pickup") return heading("Picked up again");
  if (kind === "handover") return heading(body.outage ? "Waiting out an outage" : "Handed over");
  return [heading(kind), folded("pre", formatJson(body, 0))];
}

export function stepContent(step) {
  const writing = step.live && make("p.prose.small.faint", {}, step.live);
  return step.entries.length ? [recorded(step), writing] : [heading("Model"), writing];
}
