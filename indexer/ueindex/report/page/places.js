// The reader's place in each step of the history, so that Back and Forward return to it.

const SCROLLING = ["view", "rules", "folder-list", "class-list", "panel"];
const places = new Map();
let step = null;

/** Notes the place in the step that is being left. Returns that of the new step, if it has one. */
function changeStep(view) {
  places.set(step, {
    tops: SCROLLING.map((id) => byId(id)?.scrollTop ?? 0),
    listLengths: new Map(listLengths),
    list: view?.scroller?.place,
  });
  if (!history.state) history.replaceState(Math.random(), "");
  step = history.state;
  return places.get(step);
}

function returnTo(place, view) {
  SCROLLING.forEach((id, at) => byId(id)?.scrollTo(0, place.tops[at]));
  if (view.scroller && place.list) view.scroller.place = place.list;
}
