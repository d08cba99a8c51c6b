// All that the page shows follows from the address after the #, so a link keeps the view.

let state = {};

const readState = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

function address(values) {
  const pairs = Object.entries(values).filter(([, value]) => value);
  return `#${new URLSearchParams(pairs).toString().replaceAll("%2F", "/")}`;
}

/** A link to this view with some values changed. */
const link = (changes) => address({ ...state, asset: null, ...changes });

/** A link to another view, which keeps the folder and nothing else. */
const linkTo = (view, values) => address({ view, folder: state.folder, ...values });

const assetLink = (row) => link({ asset: keyOf(row) });

function go(changes) {
  location.hash = link(changes);
}

/** As `go`, but adds no step to the history. */
function amend(changes) {
  location.replace(link(changes));
}
