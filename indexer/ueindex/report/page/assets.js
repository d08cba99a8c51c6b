// Every package, as a table or as a contact sheet.

/** Text that sorts as people count: Rock_2 before Rock_10. */
const natural = (text) => text.toLowerCase().replace(/\d+/g, (digits) => digits.padStart(10, "0"));

const engineOrder = remembered((code) => natural(engines[code]));

/** The table's columns: a heading, what to sort by, and whether the first click sorts downwards. */
const COLUMNS = {
  name: ["Name", (row) => natural(titleOf(row))],
  class: ["Class", (row) => rows.class[row]],
  details: ["Details", (row) => natural(valuesOf(row).join(" ").replaceAll(",", "")), true],
  folder: ["Folder", (row) => rows.folder[row]],
  engine: ["Engine", (row) => engineOrder(rows.engine[row])],
  findings: ["Findings", (row) => rows.found[row], true],
  size: ["Size", sizeOf, true],
};

const sortedRows = remembered((sort) => {
  const [name, direction] = sort.startsWith("-") ? [sort.slice(1), -1] : [sort, 1];
  const keys = allRows.map(COLUMNS[name][1]);
  return [...allRows].sort((a, b) => direction * compare(keys[a], keys[b]));
});

const cell = (name, text) => h(`span.cell.of-${name}`, { title: text }, text);

/** What stands under a picture: every value that the query tested, or else the main one. */
const valuesOf = (row) =>
  rows.tested[row]?.length ? rows.tested[row] : [rows.headline[row] ?? ""];

const LINE_HEIGHT = 18;
const LETTER_WIDTH = 8;
const MOST_LINES_OF_VALUE = 3;

const lettersIn = (width) => Math.max(Math.floor(width / LETTER_WIDTH) - 2, 1);

/** Every frame of the sheet is as tall as the fullest needs. */
const linesUnderPicture = remembered((letters) => {
  // A value that does not fit beside its name starts a line of its own.
  const below = (text) => Math.ceil((text.length - text.indexOf(" ") - 1) / letters);
  const lines = (text) => Math.min(1 + (text.length > letters && below(text)), MOST_LINES_OF_VALUE);
  const needed = (row) => isActor(row) + (sum(rows.tested[row] ?? [], lines) || 1);
  return allRows.reduce((most, row) => Math.max(most, needed(row)), 1) + 3;
});

const LAYOUTS = {
  table: {
    columns: () => 1,
    height: (width) => (width < 560 ? 60 : 52),
    render: (row) =>
      h(
        "a.line",
        { href: assetLink(row) },
        h("span.cell.of-name", null, picture(row), named(titleOf(row), mapOf(row))),
        h("span.cell.of-class", { title: classOf(row) }, swatch(classOf(row)), classOf(row)),
        cell("details", valuesOf(row).join(", ")),
        h("span.cell.of-folder", null, pathText(folderOf(row))),
        cell("engine", engines[rows.engine[row]]),
        h("span.cell.of-findings", null, findingsBadge(row)),
        cell("size", bytes(sizeOf(row))),
      ),
  },
  sheet: {
    columns: (width) => Math.max(Math.floor(width / 168), 2),
    height: (width) =>
      width + 8 + LINE_HEIGHT * linesUnderPicture(lettersIn(width)),
    render: (row) =>
      h(
        "a.frame",
        { href: assetLink(row) },
        picture(row),
        findingsBadge(row),
        named(titleOf(row), mapOf(row), classAnd(row, bytes(sizeOf(row)))),
        valuesOf(row).map((text) => h("span.quiet.value", { title: text }, text)),
      ),
  },
};

function sortHeadings(sort) {
  return Object.entries(COLUMNS).map(([name, [heading, , downwards]]) => {
    const order = sort === name ? "ascending" : sort === `-${name}` ? "descending" : null;
    const next = (order ? order === "ascending" : downwards) ? `-${name}` : name;
    const label = `Sort by ${heading}${order ? `, now ${order}` : ""}`;
    const attributes = {
      href: link({ sort: next }),
      id: `sort-${name}`,
      "aria-label": label,
      "data-order": order,
    };
    return h(`a.cell.of-${name}`, attributes, heading);
  });
}

function assetsView() {
  const [search, scroller] = [
    searchBox("Search names, folders and classes"),
    new Scroller("Assets"),
  ];
  const [controls, place, headings, nothing] = [
    h(".controls"),
    h(".toolbar"),
    h(".headings"),
    h("div"),
  ];
  const table = h(".card.table", null, headings, nothing, scroller.element);
  search.addEventListener("keydown", (event) => {
    if (event.key !== "ArrowDown" && event.key !== "Enter") return;
    event.preventDefault();
    scroller.element.focus();
  });

  function update() {
    const sort = Object.hasOwn(COLUMNS, state.sort?.replace(/^-/, "")) ? state.sort : "-size";
    const layout = Object.hasOwn(LAYOUTS, state.layout)
      ? state.layout
      : about.query
        ? "sheet"
        : "table";
    const ofAnyClass = filterRows(sortedRows(sort), { ...state, class: null });
    const chosen = state.class ? filterRows(ofAnyClass, { class: state.class }) : ofAnyClass;
    const options = byClass(ofAnyClass)
      .sort((a, b) => compare(a.key, b.key))
      .map(({ key, members }) => [key, `${key} (${number(members.length)})`]);
    const flagged = {
      type: "checkbox",
      id: "flagged",
      checked: Boolean(state.flagged),
      change: () => go({ flagged: state.flagged ? null : "1" }),
    };
    fill(
      controls,
      chooser("class", "Class", [["", "Any class"], ...options]),
      about.rules && h("label", null, h("input", flagged), "With new findings"),
      state.engine && chip("engine", `Engine: ${state.engine}`),
      state.unchecked && chip("unchecked", "Not checked"),
      h("span.push"),
      switcher(
        "layout",
        "Layout",
        [
          ["table", "Table"],
          ["sheet", "Contact sheet"],
        ],
        layout,
      ),
    );
    const count = `${countOf(chosen.length, "package")}, ${bytes(sum(chosen, sizeOf))}`;
    fill(
      place,
      breadcrumbs(state.folder ?? "", foldersOf(chosen)),
      h("span.quiet.push", { id: "count", role: "status" }, count),
    );
    fill(headings, h("span.quiet.sort-by", null, "Sort by"), sortHeadings(sort));
    fill(nothing, !chosen.length && empty("No asset matches."));
    table.dataset.layout = layout;
    scroller.show(chosen, LAYOUTS[layout]);
  }
  const summary = h("summary", null, "Not everything fitted in this report");
  const leftOut =
    about.leftOut.length > 0 && h("details.quiet", null, summary, about.leftOut.join(" "));
  return {
    element: h(".page.assets", null, h(".toolbar", null, search, controls), place, table, leftOut),
    update,
    scroller,
  };
}
