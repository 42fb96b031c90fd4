// What the conformance suite runs as its client: MORTISE MANIFEST URL. It only drives the program,
// which makes the calls that the scenario names, or else calls every tool that it was offered.
import { spawnSync } from "node:child_process";

const [program, manifest, url] = process.argv.slice(2);

function spawn(...words) {
  const paused = 3;
  const { status, stdout } = spawnSync(program, words, { stdio: ["ignore", "pipe", "inherit"] });
  if (status !== 0 && status !== paused) throw new Error(`mortise ${words[0]} failed: ${stdout}`);
  return JSON.parse(stdout);
}

function mortise(command, ...rest) {
  return spawn(command, manifest, `--set=plugins.peer.url=${url}`, "--json", ...rest);
}

/** Only a run can pause, so a scripted model makes the call. Each question gets a yes. */
function callAndConfirm({ name }) {
  const replies = `[{ calls = [{ name = "${name}" }] }, { text = "ok" }]`;
  let report = mortise("run", "Go.", "--set=model.api=scripted", `--set=model.replies=${replies}`);
  while (report.status === "paused") report = spawn("resume", report.run, "--answer=yes", "--json");
}

function sampleCall({ function: { name, parameters } }) {
  const sample = (key) => (parameters.properties[key].type === "string" ? "text" : 2);
  const entries = (parameters.required ?? []).map((key) => [key, sample(key)]);
  return { name, arguments: Object.fromEntries(entries) };
}

const { toolCalls } = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
for (const call of toolCalls ?? mortise("tools").map(sampleCall)) {
  if (process.env.MCP_CONFORMANCE_SCENARIO.includes("request-state")) callAndConfirm(call);
  else mortise("call", call.name, JSON.stringify(call.arguments));
}
