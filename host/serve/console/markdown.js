// Markdown as elements. Only marked's lexer is used, so no text is ever parsed as HTML.
import { make } from "./dom.js";

const options = { gfm: true, breaks: true, mangle: false };
const linkProtocols = new Set(["http:", "https:", "mailto:"]);
const entities = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0" };

/** The lexer's time can grow with the square of the length, and it runs on the page's thread. */
const longestText = 50_000;

function decode(text) {
  return text.replace(/&(?:#(\d{1,7})|#x([\da-f]{1,6})|([a-z]+));/gi, (all, ten, hex, name) => {
    if (name) return Object.hasOwn(entities, name) ? entities[name] : all;
    const code = ten ? Number(ten) : Number.parseInt(hex, 16);
    return code > 0 && code <= 0x10ffff ? String.fromCodePoint(code) : all;
  });
}

function link(address, content) {
  const url = URL.parse(decode(address));
  if (!linkProtocols.has(url?.protocol)) return content;
  const { href } = url;
  return make("a", { href, title: href, target: "_blank", rel: "noopener noreferrer" }, content);
}

function list({ ordered, start, items }) {
  const item = ({ task, checked, tokens }) =>
    make("li", {}, task && (checked ? "☑ " : "☐ "), nodes(tokens));
  return ordered ? make("ol", { start }, items.map(item)) : make("ul", {}, items.map(item));
}

function table({ header, rows, align }) {
  const row = (tag, cells) => {
    const cell = ({ tokens }, index) => make(`${tag}.${align[index] ?? "left"}`, {}, nodes(tokens));
    return make("tr", {}, cells.map(cell));
  };
  const body = rows.map((cells) => row("td", cells));
  const parts = [make("thead", {}, row("th", header)), make("tbody", {}, body)];
  return make("div.flush", {}, make("table", {}, parts));
}

const wrapIn = (tag) => (token) => make(tag, {}, nodes(token.tokens));

// Inline text is taken from `raw`, since some versions of marked escape `text` and others do not.
const renderers = {
  space: () => null,
  def: () => null,
  checkbox: () => null,
  paragraph: wrapIn("p"),
  blockquote: wrapIn("blockquote"),
  strong: wrapIn("strong"),
  em: wrapIn("em"),
  del: wrapIn("del"),
  heading: (token) => wrapIn(`h${Math.min(token.depth + 2, 6)}`)(token),
  list,
  table,
  hr: () => make("hr"),
  br: () => make("br"),
  code: ({ text }) => make("pre", {}, text),
  codespan: ({ raw }) => make("code", {}, raw.replace(/^`+|`+$/g, "").replace(/^ (.+) $/, "$1")),
  escape: ({ raw }) => raw.slice(1),
  text: ({ tokens, raw }) => (tokens ? nodes(tokens) : decode(raw)),
  link: ({ href, tokens }) => link(href, nodes(tokens)),
  // Merely fetching an image would hand its address, and what a model hid in it, to a stranger.
  image: ({ text }) => make("span.faint", {}, text ? `[image: ${decode(text)}]` : "[image]"),
};

/** A token of any other type, such as HTML, is shown as it was written. */
function nodes(tokens) {
  return tokens.map((token) => (renderers[token.type] ?? (({ raw }) => raw))(token));
}

export function markdown(text) {
  try {
    if (text.length <= longestText) {
      return make("div.markdown", {}, nodes(globalThis.marked.lexer(text, { ...options })));
    }
  } catch {
    // Text that is nested too deeply for the stack can still be read as it is.
  }
  return make("p.prose", {}, text);
}
