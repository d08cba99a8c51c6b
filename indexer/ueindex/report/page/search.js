// The search box: words, or what was pasted from the editor, Explorer or source control.

/** Text as it is compared, so that 2048x2048 finds "2048 × 2048", and 41052 finds "41,052". */
const folded = (text) =>
  text
    .toLowerCase()
    .replaceAll("\\", "/")
    .replace(/(?<=\d) ?[×x] ?(?=\d)/g, "x")
    .replace(/(?<=\d),(?=\d{3})/g, "");

/** An actor's package is named by a hash that no one sees, so it is no part of its text. */
const searchTexts = remembered(() =>
  allRows.map((row) =>
    folded(
      [
        isActor(row) ? `${titleOf(row)} ${folderOf(row)}` : rows.package[row],
        classOf(row),
        rows.headline[row],
        ...(rows.tested[row] ?? []),
      ].join(" "),
    ),
  ),
);

const foldedPackages = remembered(() => rows.package.map(folded));

/** `T_A.uasset`, or any path to it. Perforce adds a revision, as in `#3`. */
function pastedFile(word) {
  const name = word.match(/^['"]?(?:\.\/)?(.+)\.(?:uasset|umap)(?:[#@]\w+)?['"]?$/)?.[1];
  if (!name) return null;
  const [path, packages] = [`/${name.replace(/^\/+/, "")}`, foldedPackages()];
  const inContent = (each) => path.endsWith(`/content${each.slice(each.indexOf("/", 1))}`);
  return { text: word, is: (row) => packages[row].endsWith(path) || inContent(packages[row]) };
}

/** `Class'/Game/A/B.B'` or `/Game/A/B.B_C`. An actor's ends in `:PersistentLevel.Name`. */
function pastedReference(word) {
  const found = word.match(/^(?:[^']*')?"?(\/[^.'"]+)\.[^/:'"]+(?::(?:[^'"]*\.)?([^.'"]+))?['"]*$/);
  if (!found) return null;
  const [[, path, object], packages] = [found, foldedPackages()];
  const isObject = (row) =>
    isActor(row) && folded(rows.object[row]) === object && folded(folderOf(row)) === path;
  // An actor that has no file of its own is in its map.
  const actor = object ? allRows.findIndex(isObject) : -1;
  return { text: path, is: (row) => (actor < 0 ? packages[row] === path : row === actor) };
}

/** The package of an external actor or object, typed in full. */
function pastedExternalPackage(word) {
  const packages = foldedPackages();
  const isExternal = /\/__external(actors|objects)__\//.test(word);
  return isExternal ? { text: word, is: (row) => packages[row].includes(word) } : null;
}

const pasted = (word) => pastedFile(word) ?? pastedReference(word) ?? pastedExternalPackage(word);

/**
 * A test of a row, or null, and of what else is `said` about it. They must hold every word and
 * none that starts with a minus, and be one of the assets that were pasted, if any were.
 */
function searchFor(search) {
  // The folders above Content may have spaces in their names.
  const paths = /"[^"]+\.u(?:asset|map)"|^[^"]*?\/content\/\S+\.u(?:asset|map)\S*|\S+/g;
  const [needed, barred, assets] = [[], [], []];
  for (const word of folded(search).trim().match(paths) ?? []) {
    if (word.length > 1 && word.startsWith("-")) barred.push(word.slice(1));
    else if (pasted(word)) assets.push(pasted(word));
    else needed.push(word);
  }
  const texts = searchTexts();
  return (row, said = "") => {
    const has = (word) => texts[row]?.includes(word) || said.includes(word);
    const isMeant = ({ is, text }) => (row !== null && is(row)) || said.includes(text);
    return needed.every(has) && !barred.some(has) && (!assets.length || assets.some(isMeant));
  };
}
