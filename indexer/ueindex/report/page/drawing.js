// The drawing of a graph, over the page, with a finding's node in the middle.

const ZOOM_STEP = 1.4;

function drawingButton(finding) {
  if (!byId(`drawing-${finding.drawing}`)) return null;
  return h("button.draws", { type: "button", click: () => showDrawing(finding) }, "Open drawing");
}

async function showDrawing({ drawing, graph, key }) {
  const text = await unpack(`drawing-${drawing}`).text();
  const svg = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
  const [width, height] = ["width", "height"].map((name) => Number(svg.getAttribute(name)));
  // In a shadow tree, the page's styles do not reach the drawing's classes.
  const pane = h(".canvas", { tabindex: 0, autofocus: "", role: "group", "aria-label": "Drawing" });
  pane.attachShadow({ mode: "open" }).append(svg);
  let scale = 1;
  function zoom(to) {
    const [across, down] = [pane.clientWidth / 2, pane.clientHeight / 2];
    const [x, y] = [(pane.scrollLeft + across) / scale, (pane.scrollTop + down) / scale];
    scale = to;
    svg.setAttribute("width", width * scale);
    svg.setAttribute("height", height * scale);
    pane.scrollTo(x * scale - across, y * scale - down);
  }
  const fit = () => zoom(Math.min(pane.clientWidth / width, pane.clientHeight / height, 1));
  const button = (label, click) => h("button", { type: "button", click }, label);
  const close = () => dialog.close();
  const dialog = h(
    "dialog.drawing",
    // The page's own keys would scroll what lies beneath.
    { "aria-label": graph, close: () => dialog.remove(), keydown: (e) => e.stopPropagation() },
    h(
      "header",
      null,
      h("h2", null, graph),
      button("Zoom out", () => zoom(scale / ZOOM_STEP)),
      button("Zoom in", () => zoom(scale * ZOOM_STEP)),
      button("Fit", fit),
      button("Close", close),
    ),
    pane,
  );
  addEventListener("hashchange", close, { once: true });
  document.body.append(dialog);
  dialog.showModal();
  const words = key?.split(" ") ?? [];
  const marked = [...svg.querySelectorAll(".finding")].find((box) => words.includes(box.dataset.key));
  if (marked) marked.scrollIntoView({ block: "center", inline: "center" });
  else fit();
}
