// A list or a sheet of any length, of which only what is in sight exists.

/** Arrow keys move a cursor through the items, and Enter opens the one under it. */
class Scroller {
  #items = [];
  #drawn = new Map();
  #cursor = 0;
  #layout;
  #surface = h(".surface");

  constructor(label) {
    const attributes = { id: "scroller", role: "listbox", "aria-label": label, tabindex: 0 };
    const listeners = { scroll: () => this.#draw(), keydown: (event) => this.#press(event) };
    this.element = h(".scroller", { ...attributes, ...listeners }, this.#surface);
    new ResizeObserver(() => this.#redraw()).observe(this.element);
  }

  /** `layout` has `render(item)`, `columns(width)` and `height(itemWidth)`. */
  show(items, layout) {
    [this.#items, this.#layout, this.#cursor] = [items, layout, 0];
    this.element.scrollTop = 0;
    this.#redraw();
  }

  #grid() {
    const columns = this.#layout.columns(this.#surface.clientWidth);
    const width = this.#surface.clientWidth / columns;
    return { columns, width, height: Math.round(this.#layout.height(width)) };
  }

  #redraw() {
    const { columns, height } = this.#grid();
    this.#drawn.clear();
    fill(this.#surface).style.height = `${Math.ceil(this.#items.length / columns) * height}px`;
    this.#draw();
  }

  #draw() {
    const grid = this.#grid();
    const { scrollTop, clientHeight } = this.element;
    const first = Math.max(Math.floor(scrollTop / grid.height) - 2, 0) * grid.columns;
    const lines = Math.ceil((scrollTop + clientHeight) / grid.height) + 2;
    const end = Math.min(lines * grid.columns, this.#items.length);
    for (const [at, item] of this.#drawn) {
      if (at >= first && at < end) continue;
      item.remove();
      this.#drawn.delete(at);
    }
    for (let at = first; at < end; at++) {
      if (!this.#drawn.has(at))
        this.#drawn.set(at, this.#surface.appendChild(this.#item(at, grid)));
      this.#drawn.get(at).ariaSelected = String(at === this.#cursor);
    }
    this.element.setAttribute("aria-activedescendant", `item-${this.#cursor}`);
  }

  #item(at, { columns, width, height }) {
    const item = this.#layout.render(this.#items[at]);
    const box = [(at % columns) * width, Math.floor(at / columns) * height, width, height];
    Object.assign(item.style, boxStyle(box, 0));
    item.addEventListener("click", () => {
      this.#cursor = at;
      this.element.focus({ preventScroll: true });
      this.#draw();
    });
    const position = { ariaPosInSet: at + 1, ariaSetSize: this.#items.length };
    return Object.assign(item, { id: `item-${at}`, role: "option", tabIndex: -1 }, position);
  }

  #press(event) {
    const { columns, height } = this.#grid();
    const [count, view] = [this.#items.length, this.element];
    const page = Math.max(Math.floor(view.clientHeight / height), 1) * columns;
    const steps = {
      ArrowDown: columns,
      ArrowUp: -columns,
      ArrowRight: 1,
      ArrowLeft: -1,
      PageDown: page,
      PageUp: -page,
      End: count,
      Home: -count,
      Enter: 0,
    };
    if (!(event.key in steps) || !count || event.altKey || event.metaKey) return;
    event.preventDefault();
    this.#cursor = Math.min(Math.max(this.#cursor + steps[event.key], 0), count - 1);
    const top = Math.floor(this.#cursor / columns) * height;
    view.scrollTop = Math.min(Math.max(view.scrollTop, top + height - view.clientHeight), top);
    this.#draw();
    if (event.key === "Enter") this.#drawn.get(this.#cursor).click();
  }
}
