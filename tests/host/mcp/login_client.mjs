// What the conformance suite runs as its client in the scenarios of OAuth: MORTISE MANIFEST URL. It
// does what a person would: it calls each tool, and logs in when an error says so, three times at
// most. Its browser only follows the page's redirect.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

const [program, manifest, url] = process.argv.slice(2);
const scenario = process.env.MCP_CONFORMANCE_SCENARIO;
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? "{}");
const env = {
  ...process.env,
  BROWSER: "true",
  SECRET: context.client_secret,
  KEY: context.private_key_pem,
};

const variable = (name) => `'$\{env.${name}}'`;
const oauth = {
  grant: scenario.includes("client-credentials") && "client_credentials",
  client_id: scenario.includes("cimd")
    ? "https://conformance-test.local/client-metadata.json"
    : context.client_id,
  client_secret: context.client_secret && variable("SECRET"),
  private_key: context.private_key_pem && variable("KEY"),
};
const agent = [manifest, `--set=plugins.peer.url=${url}`];
for (const [key, value] of Object.entries(oauth)) {
  if (value) agent.push(`--set=plugins.peer.oauth.${key}=${value}`);
}

async function logIn() {
  const login = spawn(program, ["login", ...agent, "peer"], {
    env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  const ended = once(login, "exit");
  for await (const page of createInterface(login.stdout)) await fetch(page);
  const [status] = await ended;
  if (status !== 0) process.exit(1);
}

let logins = 0;
async function mortise(command, ...rest) {
  for (;;) {
    const { status, stdout, stderr } = spawnSync(program, [command, ...agent, ...rest], {
      env,
      encoding: "utf8",
    });
    const isAsked = (stdout + stderr).includes("mortise login");
    if (status === 0 && !isAsked) return stdout;
    console.error(stdout, stderr);
    if (!isAsked || ++logins > 3) process.exit(1);
    await logIn();
  }
}

for (const tool of JSON.parse(await mortise("tools", "--json")))
  await mortise("call", tool.function.name, "{}");
