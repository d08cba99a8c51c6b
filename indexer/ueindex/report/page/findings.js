// What the rules found.

const findingFolder = ({ row, subject }) =>
  row !== null ? folderOf(row) : subject?.startsWith("/") ? subject.replace(/\/$/, "") : "";

function findingText(finding) {
  const { rule, row, subject, message, actual, graph, node, chain } = finding;
  const asset = row === null ? subject : searchTexts()[row];
  return (finding.text ??= [rule, asset, message, actual, graph, node, chain]
    .join(" ")
    .toLowerCase());
}

/** What a finding says: its message, the values that were tested, and a Blueprint's chain. */
function findingBody(finding, withRule) {
  const fact = (label, text) =>
    text && h("p.fact", null, h("span.quiet", null, label), h("code", null, text));
  const steps = finding.chain?.map((step) => h("li", null, h("span", null, step)));
  return h(
    ".said",
    null,
    h(
      "p",
      null,
      withRule && badge(finding.severity, `${finding.severity}: ${finding.rule}`),
      finding.baselined && badge("plain", "baselined"),
      finding.unknown && badge("plain", "could not tell"),
      finding.message,
    ),
    fact("Actual", finding.actual),
    finding.rule !== "unreadable" && fact("Lacks", finding.missing),
    fact("Graph", [finding.graph, finding.node].filter(Boolean).join(" › ")),
    steps?.length > 0 && h("ol.chain", { "aria-label": "Chain of calls" }, steps),
  );
}

const reasonOf = (id) => ruleNamed(id).reason && h("p.reason", null, ruleNamed(id).reason);

/** One asset with its findings. */
function findingsOfAsset(found, withRule) {
  const [{ row, subject }] = found;
  const asset =
    row === null
      ? h("span.subject", null, h("span.picture.other"), named(subject ?? "The project", ""))
      : h("a.subject", { href: assetLink(row) }, picture(row), named(titleOf(row), folderOf(row)));
  const body = (finding, at) => {
    const said = findingBody(finding, withRule);
    if (withRule && finding.rule !== found[at + 1]?.rule) said.append(reasonOf(finding.rule));
    return said;
  };
  return h(
    "article.finding",
    null,
    asset,
    paged(
      h(".sayings"),
      found.map((each, at) => [each, at]),
      (pair) => body(...pair),
      6,
    ),
  );
}

function findingGroup([key, found], by) {
  const byAsset = [...grouped(found, (finding) => finding.row ?? finding.subject).values()];
  const title =
    by === "severity" ? `${key[0].toUpperCase()}${key.slice(1)}s` : key || "The project";
  const count = h("span.quiet.push", null, countOf(found.length, "finding"));
  return h(
    "section.card.group",
    null,
    h("header", null, h("h2", null, title), by === "rule" && badge(found[0].severity), count),
    by === "rule" && reasonOf(key),
    paged(h("div"), byAsset, (each) => findingsOfAsset(each, by !== "rule"), 8),
  );
}

function ruleList(found) {
  const counts = grouped(found, (finding) => finding.rule);
  const entry = (rule, text, count, tone) =>
    h(
      "a",
      {
        href: link({ rule }),
        id: `rule-${rule ?? ""}`,
        "aria-current": (state.rule ?? null) === rule && "true",
      },
      tone && h(`span.swatch.${tone}`, { title: tone }),
      h("span.name", { title: text }, text),
      h("span.amount", null, number(count)),
    );
  const kindOf = (rule) =>
    rule.new + rule.baselined ? "found" : rule.notRun || !rule.checked ? "idle" : "clear";
  const kinds = grouped(about.rules, kindOf);
  const gravity = (rule) => SEVERITIES.indexOf(rule.severity);
  const silent = (kind, title, note) =>
    kinds.has(kind) && [
      h("h3", null, title),
      kinds
        .get(kind)
        .map((rule) =>
          h(
            "p.silent",
            { title: rule.reason },
            rule.id,
            note && h("span.quiet", null, rule.notRun || "Nothing to check"),
          ),
        ),
    ];
  return [
    entry(null, "All rules", found.length),
    (kinds.get("found") ?? [])
      .sort((a, b) => gravity(a) - gravity(b) || compare(a.id, b.id))
      .map((rule) => entry(rule.id, rule.id, counts.get(rule.id)?.length ?? 0, rule.severity)),
    silent("clear", unreadable.length ? "Nothing in what was read" : "Nothing found", false),
    silent("idle", "Not run", true),
  ];
}

function noFindings(isOld) {
  if (findings.some((finding) => finding.baselined === isOld))
    return "No finding matches these filters.";
  if (isOld) return "No finding is baselined.";
  if (about.rules.every((rule) => rule.notRun)) return "No rule could run, so nothing was checked.";
  return unreadable.length
    ? "No new findings in the packages that could be read."
    : "No new findings.";
}

function findingsView() {
  if (!about.rules)
    return {
      element: empty("No rule was run for this report, so nothing was checked."),
      update() {},
    };
  const [controls, place, rules, list] = [
    h(".controls"),
    h(".toolbar"),
    h("nav.rules", { "aria-label": "Rules" }),
    h(".stack"),
  ];
  const toolbar = h(".toolbar", null, searchBox("Search findings"), controls);
  const total = (kind) => sum(about.rules, (rule) => rule[kind]);
  const unlisted = total("new") + total("baselined") - findings.length;

  function update() {
    const [isOld, folder, matches] = [
      state.show === "baselined",
      state.folder ?? "",
      searchFor(state.q ?? ""),
    ];
    const inFolder = remembered((path) => isWithin(path, folder));
    const ofAnyRule = findings.filter(
      (finding) =>
        finding.baselined === isOld &&
        (!state.severity || finding.severity === state.severity) &&
        inFolder(findingFolder(finding)) &&
        (!state.q || matches(findingText(finding))),
    );
    const found = ofAnyRule.filter((finding) => !state.rule || finding.rule === state.rule);
    const by = ["folder", "severity"].includes(state.by) ? state.by : "rule";
    const groups = [...grouped(found, by === "folder" ? findingFolder : (finding) => finding[by])];
    if (by === "folder") groups.sort((a, b) => b[1].length - a[1].length);
    fill(
      controls,
      switcher("show", "New or baselined", [
        ["new", `New ${number(total("new"))}`],
        ["baselined", `Baselined ${number(total("baselined"))}`],
      ]),
      chooser("severity", "Severity", [
        ["", "Any severity"],
        ...SEVERITIES.map((name) => [name, `Only ${name}s`]),
      ]),
      h("span.push"),
      switcher("by", "Group by", [
        ["rule", "By rule"],
        ["folder", "By folder"],
        ["severity", "By severity"],
      ]),
    );
    const count = countOf(found.length, isOld ? "baselined finding" : "new finding");
    const beyond = unlisted ? `. ${number(unlisted)} more did not fit in this report.` : "";
    fill(
      place,
      breadcrumbs(folder, [...new Set(found.map(findingFolder))]),
      h("span.quiet.push", { role: "status" }, count, beyond),
    );
    fill(rules, ruleList(ofAnyRule));
    paged(
      fill(list, !found.length && empty(noFindings(isOld))),
      groups,
      (group) => findingGroup(group, by),
      20,
    );
  }
  return {
    element: h(".page.findings", null, rules, h(".stack", null, toolbar, place, list)),
    update,
  };
}
