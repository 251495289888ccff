// Fetching what a view needs. The last search and the last passage are kept, so that Back and Forward need no wait.
import { callApi } from "./common.js";
import { MAX_HITS } from "./search-address.js";

const MAX_TOP = 100; // hits in one request
const WHOLE_CHAPTER = 1e9; // as verses on each side
const TRANSLATED_AT_ONCE = 4; // verses

let results = {};
let passage = {};

// A translator may be slow, so the verses come without it, and `fetchTranslations` follows.
function fieldsFor({ q, script, glosses }, others) {
  const fields = { q, iast: script === "iast", devanagari: script === "devanagari", glosses, translate: false, ...others };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== ""));
}

const searchFields = (view) => fieldsFor(view, { book: view.book });

export const hasResultsFor = (view) => results.request === JSON.stringify(searchFields(view));

export async function fetchResults(view, signal) {
  const fields = searchFields(view);
  let found = hasResultsFor(view) ? results : { hits: [], mayHaveMore: true };
  while (found.mayHaveMore && found.hits.length < view.results) {
    const top = Math.min(view.results - found.hits.length, MAX_TOP);
    const reply = await callApi("search", { ...fields, top, offset: found.hits.length }, signal);
    found = { ...reply, hits: [...found.hits, ...reply.hits], mayHaveMore: reply.hits.length === top };
  }
  signal.throwIfAborted();
  results = { ...found, request: JSON.stringify(fields) };
  const mayHaveMore = found.mayHaveMore || found.hits.length > view.results;
  return { ...found, hits: found.hits.slice(0, view.results), mayHaveMore, canShowMore: mayHaveMore && view.results < MAX_HITS };
}

export async function fetchPassage(view, signal) {
  const fields = fieldsFor(view, { reference: view.read, context: view.around === "all" ? WHOLE_CHAPTER : view.around });
  const request = JSON.stringify(fields);
  const reading = passage.request === request ? passage : await callApi("read", fields, signal);
  signal.throwIfAborted();
  return (passage = { ...reading, request });
}

// Split the verses that have no English into short runs of neighbours.
function untranslatedRuns(verses) {
  const runs = [];
  for (const verse of verses.filter(({ translation }) => !translation)) {
    const run = runs.at(-1);
    if (run?.length < TRANSLATED_AT_ONCE && run.at(-1).position + 1 === verse.position) run.push(verse);
    else runs.push([verse]);
  }
  return runs;
}

// Yield each verse of these hits or passages that lacks English, with its translated copy. Those asked for come first.
export async function* fetchTranslations(documents, view, signal) {
  for (const { id, verses, focus = [] } of documents) {
    const start = Math.max(verses.findIndex(({ position }) => position === focus[0]), 0);
    for (const run of untranslatedRuns([...verses.slice(start), ...verses.slice(0, start)])) {
      const reference = `${id}@${run[0].position + 1}-${run.at(-1).position + 1}`;
      const reply = await callApi("read", fieldsFor(view, { reference, glosses: false, translate: true }), signal);
      signal.throwIfAborted();
      yield* reply.verses.map((translated, index) => [run[index], translated]);
    }
  }
}
