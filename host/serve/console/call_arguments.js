// A call's arguments, to read and to change.
import { parseJson } from "./api.js";
import { field, make } from "./dom.js";
import { formatJson, formatValue, reveal } from "./format.js";

function hasNames(value) {
  const isObject = value && Object.getPrototypeOf(value) === Object.prototype;
  return Boolean(isObject && Object.keys(value).length);
}

export function argumentList(values) {
  if (!hasNames(values)) return make("pre", {}, formatJson(values));
  const pair = ([name, value]) => [
    make("dt", {}, reveal(name)),
    make("dd.prose", {}, formatValue(value)),
  ];
  return make("dl.arguments", {}, Object.entries(values).map(pair));
}

/** An editor is `{element, read}`. This one takes any value. */
export function jsonEditor(label, value, complaint = `${label} must be valid JSON.`) {
  const text = value === undefined ? "" : formatJson(value);
  const rows = Math.min(text.split("\n").length + 1, 16);
  const box = make("textarea.code", { value: text, rows, required: true });
  const read = () => {
    try {
      return parseJson(box.value);
    } catch {
      throw new Error(complaint);
    }
  };
  return { element: field(label, box), read };
}

function numberEditor(name, value) {
  const box = make("input", { name, value: formatJson(value), required: true });
  const read = () => {
    const text = box.value.trim();
    if (/^-?(0|[1-9]\d*)(\.\d+)?(e[+-]?\d+)?$/i.test(text)) return JSON.rawJSON(text);
    throw new Error(`${name} must be a number, such as 10 or 9.95.`);
  };
  return { element: field(reveal(name), box), read };
}

function valueEditor(name, value) {
  if (typeof value === "number" || JSON.isRawJSON(value)) return numberEditor(name, value);
  // A plain box would hide an invisible character, or drop it.
  if (typeof value !== "string" || reveal(value) !== value) return jsonEditor(reveal(name), value);
  const long = value.includes("\n") || value.length > 60;
  const box = long ? make("textarea", { name, value, rows: 4 }) : make("input", { name, value });
  return { element: field(reveal(name), box), read: () => box.value };
}

/** A box for each argument. */
export function argumentsEditor(values) {
  if (!hasNames(values)) return jsonEditor("Arguments", values);
  const editors = Object.entries(values).map(([name, value]) => [name, valueEditor(name, value)]);
  return {
    element: editors.map(([, { element }]) => element),
    read: () => Object.fromEntries(editors.map(([name, { read }]) => [name, read()])),
  };
}
