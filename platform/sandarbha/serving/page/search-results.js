// The results of a search: how the question's words were searched, and each document with its best verses.
import { $, element } from "./common.js";
import { linkTo, opening, searching } from "./search-address.js";
import { caveatFor, headingOf, verseBlock } from "./search-verse.js";

const withCommas = (nodes) => nodes.flatMap((node) => [", ", node]).slice(1);
const italic = (text) => element("i", {}, text);

// The question with a name in place of one of its words. If it was typed in another script, only the name is left.
function withName(question, word, name) {
  const pieces = question.split(/([\p{L}\p{M}]+)/u);
  return pieces.includes(word) ? pieces.map((piece) => (piece === word ? name : piece)).join("") : name;
}

function wordLine({ word, found, spellings, related, suggestions }, view) {
  const names = suggestions.map((name) => linkTo(view, searching(withName(view.q, word, name)), {}, name));
  const sentences = [
    !found && [" was not found."],
    spellings.length && [" was searched as ", ...withCommas(spellings.map(italic)), "."],
    related.length && [spellings.length ? " Also as " : " was searched as ", ...withCommas(related.map(italic)), "."],
    names.length && [found ? " Names near it: " : " Did you mean ", ...withCommas(names), found ? "." : "?"],
  ].filter(Boolean);
  if (found && !spellings.length && !related.length && names.length) sentences.unshift([" was found."]);
  return sentences.length ? [element("li", {}, element("b", {}, element("bdi", {}, word)), ...sentences.flat())] : [];
}

function hitItem(hit, view) {
  const heading = element("h2", {}, linkTo(view, opening(hit.id), {}, headingOf(hit)));
  if (hit.weak) heading.append(" ", element("span", { className: "weak-label" }, "Weak match"));
  const lacking = hit.unmatched.length ? [element("p", { className: "lacking" }, `Not found here: ${hit.unmatched.join(", ")}`)] : [];
  const verses = hit.verses.map((verse) => verseBlock(verse, linkTo(view, opening(verse.locator), {}, `Read around ${verse.locator}`)));
  return element("li", { className: hit.weak ? "weak" : "" }, heading, ...lacking, ...verses);
}

export function showResults({ hits, words, canShowMore, gloss_note }, view) {
  $("#no-answer").hidden = !hits[0]?.weak;
  $("#searched-words").replaceChildren(...words.flatMap((word) => wordLine(word, view)));
  const caveat = caveatFor(hits.flatMap((hit) => hit.verses), gloss_note);
  Object.assign($("#results .caveat"), { textContent: caveat, hidden: !caveat });
  $("#hits").replaceChildren(...hits.map((hit) => hitItem(hit, view)));
  $("#more-hits").hidden = !canShowMore;
}
