import { badge, make } from "./dom.js";
import { dotted, formatDuration } from "./format.js";

const effectTones = { read: "done", write: "running", dangerous: "failed" };

function limit([name, value]) {
  const [, key, unit] = name.match(/^(.*?)(_ms|_bytes)?$/);
  const amount =
    unit === "_ms"
      ? formatDuration(value)
      : value.toLocaleString([], { maximumFractionDigits: 20 });
  const shown = unit === "_bytes" ? `${amount} B` : amount;
  return make("div", {}, make("dt", {}, key), make("dd", {}, shown));
}

function toolDetails(tool) {
  const facts = [
    `From ${tool.plugin}`,
    `times out after ${formatDuration(tool.timeout_ms)}`,
    tool.idempotent && "idempotent",
    tool.external && "performed by the caller",
    "max_calls" in tool && `max_calls ${tool.max_calls}`,
    tool.quota && `quota: ${tool.quota}`,
    tool.after && `after ${tool.after.join(", ")}`,
    tool.grounded?.length && `grounded: ${tool.grounded.join(", ")}`,
    tool.bound.length && `bound: ${tool.bound.join(", ")}`,
    tool.unless && `runs unasked if it fits ${tool.unless}`,
  ];
  const summary = make(
    "summary",
    {},
    make("b", {}, tool.name),
    badge(effectTones[tool.effect], tool.effect),
    !tool.trusted && badge("paused", "untrusted"),
    tool.approval === "ask" && badge("paused", "needs approval"),
    tool.approval === "deny" && badge("cancelled", "denied"),
    make("span.faint", {}, tool.description),
  );
  const factLine = make("p.faint.small", {}, dotted(...facts));
  return make("details.tool", {}, summary, make("pre", {}, tool.signature), factLine);
}

function agentCard(caller, agent) {
  const href = `#/try?${new URLSearchParams({ agent: agent.name })}`;
  const setup = [agent.model && `model ${agent.model}`, `strategy ${agent.strategy}`];
  return make(
    "section.card",
    {},
    make(
      "div.row",
      {},
      make("h2", {}, agent.name),
      caller.can.includes("run") && make("a", { href }, "Try it"),
      make("span.figures", {}, dotted(...setup)),
    ),
    agent.description && make("p", {}, agent.description),
    agent.output && [make("h3", {}, "Output"), make("pre", {}, agent.output)],
    make("h3", {}, "Tools"),
    make("div", {}, agent.tools.map(toolDetails), !agent.tools.length && "None."),
    make("h3", {}, "Limits of a run"),
    make("dl.limits", {}, Object.entries(agent.limits).map(limit)),
  );
}

export function agentsPage({ caller, agents }) {
  return [make("h1", {}, "Agents"), agents.map((agent) => agentCard(caller, agent))];
}
