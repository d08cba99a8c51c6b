// Starts the page, and redraws it when the address changes.

const VIEWS = {
  overview: ["Overview", overviewView],
  findings: ["Findings", findingsView],
  assets: ["Assets", assetsView],
};
const drawn = { name: null, view: null, address: null };

function drawTabs(current) {
  const counts = {
    findings: about.rules && sum(about.rules, (rule) => rule.new),
    assets: allRows.length,
  };
  const tab = ([name, [title]]) =>
    h(
      "a",
      { href: linkTo(name), id: `tab-${name}`, "aria-current": name === current && "page" },
      title,
      Number.isInteger(counts[name]) && h("span.quiet", null, ` ${number(counts[name])}`),
    );
  fill(byId("tabs"), Object.entries(VIEWS).map(tab));
}

function drawView() {
  const name = Object.hasOwn(VIEWS, state.view) ? state.view : about.query ? "assets" : "overview";
  const focused = document.activeElement;
  drawTabs(name);
  if (name !== drawn.name) {
    Object.assign(drawn, { name, view: VIEWS[name][1]() });
    fill(byId("view"), drawn.view.element).scrollTop = 0;
  }
  drawn.view.update();
  const search = byId("search");
  if (search && search.value !== (state.q ?? "")) search.value = state.q ?? "";
  // A control that was drawn anew keeps the keyboard's place.
  if (!focused.isConnected) {
    const heir = byId(focused.id) ?? document.querySelector(".crumbs [aria-current]");
    (heir ?? byId("view")).focus({ preventScroll: Boolean(focused.id) });
  }
}

async function draw() {
  if (readState().view === "findings" || readState().asset) await loadFindings();
  state = readState();
  if (link({}) !== drawn.address) drawView();
  drawn.address = link({});
  return showDetails();
}

function drawBanners() {
  const unseen = `${countOf(unreadable.length, "package")} could not be read, so this report is incomplete. `;
  const scope = ` matches ${number(allRows.length)} of ${countOf(about.projectPackages, "package")}. `;
  fill(
    byId("banners"),
    unreadable.length > 0 &&
      h(
        "p.banner.error",
        null,
        unseen,
        h("a", { href: address({ view: "overview", show: "unreadable" }) }, "See which"),
      ),
    about.query &&
      h("p.banner", null, h("code", null, about.query), scope, about.queryNotices.join(" ")),
  );
}

/** The page follows the system until the button is used. */
function setUpTheme() {
  const [button, system] = [byId("theme"), matchMedia("(prefers-color-scheme: dark)")];
  const root = document.documentElement;
  function apply(isDark) {
    root.dataset.theme = isDark ? "dark" : "light";
    button.textContent = isDark ? "Light theme" : "Dark theme";
  }
  apply(system.matches);
  system.addEventListener("change", () => apply(system.matches));
  button.addEventListener("click", () => apply(root.dataset.theme !== "dark"));
  button.hidden = false;
}

function listen() {
  const dialog = byId("details");
  addEventListener("hashchange", draw);
  dialog.addEventListener("close", () => readState().asset && !dialog.open && go({}));
  dialog.addEventListener("mousedown", (event) => event.target === dialog && go({}));
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input[type=search]") || dialog.open) return;
    event.preventDefault();
    byId("search")?.select();
  });
}

async function start() {
  setUpTheme();
  await loadData();
  const when = { dateStyle: "medium", timeStyle: "short" };
  byId("written").textContent = new Date(about.time).toLocaleString(undefined, when);
  drawBanners();
  listen();
  await draw();
  // Ready before the first key is pressed, one at a time so that no pause shows.
  for (const prepare of [searchTexts, () => sortedRows("-size"), loadFindings]) {
    await new Promise((resolve) => setTimeout(resolve, 150));
    await prepare();
  }
}

start().catch((error) => {
  fill(
    byId("view"),
    empty(`The report could not open (${error}). It needs a browser of 2024 or later.`),
  );
  throw error;
});
