// Building elements and writing numbers. No text ever passes through the HTML parser.

/** `h("a.chip", {href}, "text")`. A function is a listener; null and false are left out. */
function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value === null || value === undefined || value === false) continue;
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "style") Object.assign(element.style, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** A direction character would make a name read as another. */
const printable = (text) =>
  text.replace(/[\u202a-\u202e\u2066-\u2069]/g, (mark) => `\\u${mark.charCodeAt(0).toString(16)}`);

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity))
    if (child) element.append(typeof child === "string" ? printable(child) : child);
  return element;
}

const byId = (id) => document.getElementById(id);
const number = new Intl.NumberFormat("en-US").format;
const countOf = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const compare = (a, b) => (a < b ? -1 : a > b ? 1 : 0);
const leaf = (path) => path.slice(path.lastIndexOf("/") + 1);
const parentOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));

function bytes(size) {
  const power = Math.min(Math.floor(Math.log2(size || 1) / 10), 4);
  const scaled = size / 1024 ** power;
  const unit = ["B", "KiB", "MiB", "GiB", "TiB"][power];
  return `${scaled.toFixed(power && scaled < 100 ? 1 : 0)} ${unit}`;
}

/** A function that works each answer out once. */
function remembered(compute) {
  const answers = new Map();
  return (key) => {
    if (!answers.has(key)) answers.set(key, compute(key));
    return answers.get(key);
  };
}

/** Items by key, in the order in which the keys first come. */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** How many items each list of `paged` shows, by its key, once the reader has asked for more. */
let listLengths = new Map();

/** Fills `list` with the first items, and a button that adds more. */
function paged(key, list, items, render, first = 12) {
  let shown = 0;
  const more = h("button.more", { type: "button", click: showMore });
  function add(count) {
    const added = items.slice(shown, (shown += count)).map(render);
    more.remove();
    list.append(...added);
    more.textContent = `Show more (${number(items.length - shown)} left)`;
    if (shown < items.length) list.append(more);
    return added[0]?.matches("a") ? added[0] : added[0]?.querySelector("a");
  }
  function showMore() {
    add(100)?.focus();
    listLengths.set(key, shown);
  }
  add(listLengths.get(key) ?? first);
  return list;
}
