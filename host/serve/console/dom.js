// Making elements. A string always becomes a text node, so nothing here can turn text into markup.
import { explain } from "./errors.js";

/** `tag` may carry classes, as in "p.notice.bad". Children that are false or missing are left out. */
export function make(tag, properties, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = Object.assign(document.createElement(name), properties);
  element.classList.add(...classes);
  return fill(element, ...children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function button(tag, label, onclick) {
  return make(tag, { type: "button", onclick }, label);
}

/** By the second click of a double click, another button may be where the first one was. */
export function ignoreSecondClicks() {
  const ignore = (event) => {
    if (event.detail < 2 || !event.target.closest("button")) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener("click", ignore, { capture: true });
}

export function field(label, control) {
  return make("label.field", {}, make("span", {}, label), control);
}

/** `options` are pairs of a value and its label. */
export function select(name, options, chosen) {
  const option = ([value, label]) => make("option", { value, selected: value === chosen }, label);
  return make("select", { name }, options.map(option));
}

export function badge(word, label = word.replace("_", " ")) {
  return make(`span.badge.${word}`, {}, label);
}

export function runLink(id, label = id) {
  return make("a", { href: `#/runs/${encodeURIComponent(id)}` }, label);
}

/** A form that runs `action` with its fields, once at a time, and shows what that throws. */
export function form(tag, action, ...children) {
  const complaint = make("p.notice.bad", { role: "alert" });
  const onsubmit = async (event) => {
    event.preventDefault();
    if (event.target.ariaBusy) return;
    fill(complaint);
    event.target.ariaBusy = "true";
    try {
      await action(Object.fromEntries(new FormData(event.target)));
    } catch (error) {
      fill(complaint, explain(error));
    }
    event.target.ariaBusy = null;
  };
  return make(tag, { onsubmit }, children, complaint);
}

/**
 * Makes `list` show `items`, and keeps the elements of those that it already shows, so that a
 * refresh takes nobody's focus or half-written text.
 */
export function reconcile(list, items, keyOf, render) {
  const wanted = new Map(items.map((item) => [keyOf(item), item]));
  const shown = new Map([...list.children].map((child) => [child.dataset.key, child]));
  for (const [key, child] of shown) {
    if (!wanted.has(key)) child.remove();
  }
  let next = list.firstChild;
  for (const [key, item] of wanted) {
    const child = shown.get(key) ?? render(item);
    child.dataset.key = key;
    if (child === next) next = next.nextSibling;
    else list.insertBefore(child, next);
  }
}
