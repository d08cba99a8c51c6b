// Findings as they are read: each cause once, with a count and a few examples.

const EXAMPLES = 3;

const reasonOf = (id) => ruleNamed(id).reason && h("p.reason", null, ruleNamed(id).reason);
const ruleBadge = ({ severity, rule }) => badge(severity, `${severity}: ${rule}`);

const unlistedNote = (count) =>
  count > 0 &&
  h("p.unlisted", null, `Counted but not listed, for size: ${countOf(count, "finding")}.`);

/** What a finding says beyond its `heading`: message, tested values, and a Blueprint's chain. */
function findingBody(finding, { withRule, heading }) {
  const fact = (label, text) =>
    text && h("p.fact", null, h("span.quiet", null, label), h("code", null, text));
  const steps = finding.chain?.map((step) => h("li", null, h("span", null, step)));
  return h(
    ".said",
    null,
    h(
      "p",
      null,
      withRule && ruleBadge(finding),
      finding.baselined && badge("plain", "baselined"),
      finding.unknown && badge("plain", "could not tell"),
      finding.message !== heading && finding.message,
    ),
    fact("Actual", finding.actual),
    finding.rule !== "unreadable" && fact("Lacks", finding.missing),
    fact("Graph", [finding.graph, finding.node].filter(Boolean).join(" › ")),
    steps?.length > 0 && h("ol.chain", { "aria-label": "Chain of calls" }, steps),
    drawingButton(finding),
  );
}

/** One asset with its findings. */
function findingsOfAsset(key, found, options) {
  const [{ row, subject }] = found;
  const asset =
    row === null
      ? h("span.subject", null, h("span.picture.other"), named(subject ?? "The project"))
      : h("a.subject", { href: assetLink(row) }, picture(row), namedRow(row));
  const body = ([at, finding]) => {
    const said = findingBody(finding, options);
    const isLastOfRule = finding.rule !== found[at + 1]?.rule;
    if (options.withRule && isLastOfRule) said.append(reasonOf(finding.rule));
    return said;
  };
  const sayings = paged(`${key} ${row ?? subject}`, h(".sayings"), [...found.entries()], body, 6);
  return h("article.finding", null, asset, sayings);
}

function assetList(key, found, options, first) {
  const byAsset = [...grouped(found, (finding) => finding.row ?? finding.subject).values()];
  return paged(key, h(".examples"), byAsset, (each) => findingsOfAsset(key, each, options), first);
}

/** How many of each cause's findings the whole report lists. */
const listedByCause = remembered(() => grouped(findings, (finding) => finding.cause));

/** Where findings did not fit, only the count for the whole report is known. */
function causeCount(found, isWhole) {
  const [{ cause, alike }] = found;
  if (isWhole || listedByCause().get(cause).length === alike) {
    return countOf(isWhole ? alike : found.length, "finding");
  }
  return `${number(found.length)} listed here, of ${number(alike)} in all`;
}

function causeBlock(key, found, { withRule, isWhole }, withReason) {
  const [first] = found;
  return h(
    "section.shared",
    null,
    h(
      "header",
      null,
      h("h3", null, withRule && ruleBadge(first), first.heading),
      h("span.amount.push", null, causeCount(found, isWhole)),
    ),
    withReason && reasonOf(first.rule),
    assetList(`${key} cause ${first.cause}`, found, { heading: first.heading }, EXAMPLES),
    isWhole && unlistedNote(first.alike - found.length),
  );
}

/**
 * The causes that several findings share, the commonest first, and then the other findings.
 * `isWhole` says that no folder or search has narrowed them.
 */
function byCause(key, found, options) {
  const weight = (each) => (options.isWhole ? each[0].alike : each.length);
  const shared = [...grouped(found, (finding) => finding.cause).values()]
    .filter((each) => each[0].cause !== null && weight(each) > 1)
    .sort((a, b) => gravityOf(a[0]) - gravityOf(b[0]) || weight(b) - weight(a));
  const causes = new Set(shared.map(([{ cause }]) => cause));
  const others = found.filter(({ cause }) => !causes.has(cause));
  const ofRule = grouped(shared, ([{ rule }]) => rule);
  const block = (each) =>
    causeBlock(key, each, options, options.withRule && ofRule.get(each[0].rule)[0] === each);
  return [
    paged(`${key} causes`, h("div"), shared, block, 6),
    assetList(key, others, options, 8),
  ];
}
