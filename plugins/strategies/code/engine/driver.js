// Runs one program. It exchanges lines of JSON with the strategy:
//
//   in:  {code, seed}
//   out: {log}, at any time
//   out: {calls: [{name, arguments}]}, and then in: [{value} or {error}]
//   out: {returned?} or {error}, last
//
// The program may change the globals that this uses. That harms only the program, since the
// strategy takes no line on trust.

(function drive({ compile, send, receive, runJobs, unhandled }) {
  const maxBatch = 1000;
  const { parse, stringify } = JSON;

  // The generator is sfc32.
  function seededRandom(seed) {
    const state = [1, 2, 3, 4];
    [...seed].forEach((letter, at) => {
      state[at % 4] = Math.imul(state[at % 4] ^ letter.charCodeAt(0), 0x9e3779b1);
    });
    let [a, b, c, d] = state;
    return () => {
      const sum = (a + b + d++) | 0;
      [a, b, c] = [b ^ (b >>> 9), (c + (c << 3)) | 0, (((c << 21) | (c >>> 11)) + sum) | 0];
      return (sum >>> 0) / 2 ** 32;
    };
  }

  // Half of a surrogate pair, which slicing a text can leave, has no UTF-8.
  const mended = (text) => text.replace(/\p{Surrogate}/gu, "\uFFFD");

  // JSON would turn NaN into null, and a Map or a promise into {}, with no word of it.
  function forModel(_key, value) {
    if (typeof value === "bigint" || (typeof value === "number" && !Number.isFinite(value))) {
      return String(value);
    }
    if (value instanceof Map) return Object.fromEntries(value);
    if (value instanceof Set) return [...value];
    if (value instanceof Promise) return "(a promise, which was not awaited)";
    return value instanceof Error || typeof value === "string" ? mended(String(value)) : value;
  }

  function forTool(key, value) {
    if (typeof value === "number" && !Number.isFinite(value))
      throw new TypeError(`${key} is ${value}`);
    if (value instanceof Promise) throw new TypeError(`${key} is a promise; await it first`);
    return typeof value === "bigint" ? value : forModel(key, value); // JSON refuses a BigInt
  }

  function shown(value) {
    const plain = forModel("", value);
    return typeof plain === "string" ? plain : (stringify(plain, forModel) ?? String(plain));
  }

  function described(thrown) {
    if (!(thrown instanceof Error)) return `it threw ${shown(thrown)}`;
    const inStack = /@program:(\d+)/.exec(thrown.stack)?.[1];
    const line = thrown.fileName === "program" ? thrown.lineNumber : inStack;
    const text = mended(thrown.name === "Error" ? String(thrown.message) : String(thrown));
    return line ? `line ${line}: ${text}` : text;
  }

  const waiting = [];
  function call(name, given = {}, ...rest) {
    if (typeof given !== "object" || given === null || Array.isArray(given) || rest.length > 0) {
      throw new TypeError(`${name} takes one object, as in functions.${name}({key: value})`);
    }
    const json = stringify({ name, arguments: given }, forTool);
    const error = new Error(); // made here, so that it has the line of the call
    return new Promise((resolve, reject) => waiting.push({ json, error, resolve, reject }));
  }

  function makeCalls(batch) {
    send(`{"calls":[${batch.map(({ json }) => json).join()}]}`);
    parse(receive()).forEach((outcome, at) => {
      const { error, resolve, reject } = batch[at];
      if ("value" in outcome) resolve(outcome.value);
      else reject(Object.assign(error, { message: outcome.error }));
    });
  }

  function run({ code, seed }) {
    const log = (...values) => send(stringify({ log: values.map(shown).join(" ") }));
    Math.random = seededRandom(seed);
    globalThis.console = { log, info: log, warn: log, error: log, debug: log };
    // Any name is a call, so that the gate can say which one was meant.
    const isName = (name) => typeof name === "string" && name !== "then" && name !== "toJSON";
    globalThis.functions = new Proxy(
      {},
      { get: (_, name) => (isName(name) ? call.bind(null, name) : undefined) },
    );

    let ending;
    compile(`(async function () {${code}\n})`)().then(
      (value) => (ending = { value }),
      (thrown) => (ending = { thrown }),
    );
    // Calls that nothing awaits are made too, but none after a failure.
    for (runJobs(); ; runJobs()) {
      if (ending && "thrown" in ending) throw ending.thrown;
      if (waiting.length === 0) break;
      makeCalls(waiting.splice(0, maxBatch));
    }
    for (const promise of unhandled) promise.catch((thrown) => (ending = { thrown }));
    runJobs();
    if (!ending) throw new Error("it awaits a promise that nothing will settle.");
    if ("thrown" in ending) throw ending.thrown;
    return ending.value === undefined ? {} : { returned: shown(ending.value) };
  }

  try {
    send(stringify(run(parse(receive()))));
  } catch (thrown) {
    send(stringify({ error: described(thrown) }));
  }
});
