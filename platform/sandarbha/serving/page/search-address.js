// What the search panel shows is a *view*, which the URL holds whole. So links, reload, Back and Forward all work.
import { element } from "./common.js";

export const PAGE_HITS = 10; // shown at first, and added by each "More results"
export const MAX_HITS = 500;
export const NEAR_VERSES = 2; // on each side of a verse, when it is first opened
export const MAX_AROUND = 100;

const DEFAULTS = {
  q: "",
  book: "",
  script: "", // as written, or `iast` or `devanagari`
  glosses: true,
  results: PAGE_HITS,
  read: "", // the reference of the open passage. With none, the results show
  around: NEAR_VERSES, // or `all`, for the whole chapter
};

export function currentView() {
  const given = Object.fromEntries(new URLSearchParams(location.search));
  const count = (name, least, most) => Math.min(Math.max(/^\d+$/.test(given[name]) ? given[name] : DEFAULTS[name], least), most);
  return {
    q: given.q?.trim() ?? "",
    book: given.book ?? "",
    script: ["iast", "devanagari"].includes(given.script) ? given.script : "",
    glosses: given.glosses !== "false",
    results: count("results", PAGE_HITS, MAX_HITS),
    read: given.read?.trim() ?? "",
    around: given.around === "all" ? "all" : count("around", 0, MAX_AROUND),
  };
}

export function addressOf(view) {
  const changed = Object.entries({ tab: "search", ...view }).filter(([name, value]) => value !== DEFAULTS[name]);
  return `?${new URLSearchParams(changed)}`;
}

// The changes to a view that start a new search, and that open a passage.
export const searching = (q) => ({ q, results: PAGE_HITS, read: "", around: NEAR_VERSES });
export const opening = (read, around = NEAR_VERSES) => ({ read, around });

// A real link to another view, so that it can be copied or opened in a new tab. `search.js` follows it in place.
export function linkTo(view, changes, properties, ...children) {
  return element("a", { href: addressOf({ ...view, ...changes }), ...properties }, ...children);
}
