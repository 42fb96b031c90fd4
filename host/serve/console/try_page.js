// Talking with an agent. The address names the conversation, so a reload or Back finds it again.
import { Chat, randomName } from "./chat.js";
import { button, field, fill, form, make, select } from "./dom.js";
import { readAttachment } from "./files.js";
import { keepTrying } from "./refresh.js";
import { recall, remember } from "./session.js";

const addressOf = (place) => `#/try?${new URLSearchParams(place)}`;

/** The address's conversation, or else a new one. The bare page goes on with the last. */
function placeOf({ query, agents }) {
  const asked = query.size ? Object.fromEntries(query) : (recall("try") ?? {});
  const agent = agents.find(({ name }) => name === asked.agent) ?? agents[0];
  const conversation = asked.conversation || randomName();
  return { agent: agent.name, conversation, ...(asked.scope && { scope: asked.scope }) };
}

function settleAt(place) {
  history.replaceState(null, "", addressOf(place));
  remember("try", place);
}

/** What is typed outlives a reload too. */
function messageBox(conversation) {
  const name = `message ${conversation}`;
  const box = make("textarea", { name: "input", rows: 2, required: true });
  box.value = recall(name) ?? "";
  box.oninput = () => remember(name, box.value);
  box.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    box.form.requestSubmit();
  };
  return box;
}

/** The fields for whom the agent works: the scope, and the context that the token leaves open. */
function settingFields({ caller }, agent, place) {
  const value = place.scope ?? "";
  const scope =
    caller.scope === "*" ? make("input", { name: "scope", value, placeholder: "none" }) : null;
  const context = agent.context
    .filter((name) => !(name in caller.context))
    .map((name) => [name, make("input", { name: `context.${name}`, required: true })]);
  return {
    elements: [scope && field("Scope", scope), context.map((pair) => field(...pair))],
    read: () => ({
      ...(scope?.value && { scope: scope.value }),
      context: Object.fromEntries(context.map(([name, box]) => [name, box.value])),
    }),
    /** Takes the values of a turn. A conversation is of one scope, so that is now fixed. */
    goOnFrom(turn) {
      if (scope) scope.readOnly = true;
      for (const [name, box] of context) box.value ||= turn.context?.[name] ?? "";
    },
  };
}

export function tryPage(page) {
  if (!page.agents.length) return make("p.empty", {}, "This token may use no agent.");
  const place = placeOf(page);
  settleAt(place);
  const agent = page.agents.find(({ name }) => name === place.agent);
  const setting = settingFields(page, agent, place);
  const box = messageBox(place.conversation);
  const label = make("span", {}, "Message");
  const picker = make("input", { type: "file", name: "files", multiple: true });
  const relabel = () => {
    const plain = chat.isWorking ? "Message to the agent while it works" : "Message";
    fill(label, chat.question ? "Your answer to the agent's question" : plain);
  };
  const chat = new Chat(page, place.conversation, relabel);

  const loaded = new Promise((resolve) => {
    keepTrying(page.signal, async () => {
      const { scope } = page.caller;
      const turns = await chat.load(scope === "*" ? (place.scope ?? "") : scope);
      if (turns.length) setting.goOnFrom(turns.at(-1));
      relabel();
      resolve();
    });
  });

  const send = async () => {
    const input = box.value;
    const { scope, context } = setting.read();
    settleAt({ agent: agent.name, conversation: place.conversation, ...(scope && { scope }) });
    await loaded;
    const attachments = await Promise.all([...picker.files].map(readAttachment));
    await chat.send(input, { agent: agent.name, scope, context }, attachments);
    picker.value = "";
    setting.goOnFrom({ context });
    // Whatever was typed while this was on its way begins the next message.
    if (box.value.startsWith(input)) box.value = box.value.slice(input.length);
    box.oninput();
  };

  const names = page.agents.map(({ name }) => [name, name]);
  const chooser = select("agent", names, agent.name);
  const startOver = () => {
    const { scope } = setting.read();
    location.hash = addressOf({ agent: chooser.value, ...(scope && { scope }) });
  };
  chooser.onchange = startOver;

  const composer = form(
    "form.card.composer",
    send,
    make("label.field", {}, label, box),
    make(
      "div.row.filters",
      {},
      make("button.primary", {}, "Send"),
      field("Agent", chooser),
      setting.elements,
      field("Attach", picker),
      button("button.start-over", "New conversation", startOver),
      make("span.figures.extra", {}, "Enter sends; Shift+Enter starts a line"),
    ),
  );
  const about = make("p.faint", {}, agent.description);
  return [make("h1", {}, `Try ${agent.name}`), about, chat.element, composer];
}
