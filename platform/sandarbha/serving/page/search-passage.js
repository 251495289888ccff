// An open passage: some verses of a chapter or all of them, with the ways to read on.
import { $, element } from "./common.js";
import { MAX_AROUND, linkTo, opening } from "./search-address.js";
import { caveatFor, headingOf, verseBlock } from "./search-verse.js";

const ADDED_VERSES = 5; // on each side, by "Earlier verses" or "Later verses"

function chapterLinks(reading, view, label) {
  const links = [
    reading.previous && linkTo(view, opening(reading.previous), { rel: "prev" }, `Previous: ${reading.previous}`),
    reading.next && linkTo(view, opening(reading.next), { rel: "next" }, `Next: ${reading.next}`),
  ];
  return element("nav", { ariaLabel: label }, ...links.filter(Boolean));
}

// A link to the verses from `position` outwards. If the server's limit on verses is in the way, it opens them by their place.
function moreLink(reading, view, position, text) {
  const canWiden = !reading.is_cut && view.around !== "all" && view.around + ADDED_VERSES <= MAX_AROUND;
  const changes = canWiden ? { around: view.around + ADDED_VERSES } : opening(`${reading.id}@${position + 1}`, MAX_AROUND);
  const link = linkTo(view, changes, { className: "more-verses" }, text);
  link.dataset.position = position;
  return link;
}

function verseItem(verse, reading, view) {
  const block = verseBlock(verse, linkTo(view, opening(verse.locator, view.around), {}, verse.locator));
  Object.assign(block, { tabIndex: -1, role: "group", ariaLabel: verse.locator });
  if (reading.focus.includes(verse.position)) block.ariaCurrent = "true";
  block.dataset.position = verse.position;
  return block;
}

export function showPassage(reading, view) {
  const [before, after] = [reading.verses[0].position - 1, reading.verses.at(-1).position + 1];
  const isPart = before >= 0 || after < reading.length;
  const heading = element("h2", { id: "passage-title", tabIndex: -1 }, headingOf(reading));
  const canShowAll = isPart && !reading.is_cut && view.around !== "all";
  const bar = [
    heading,
    view.q && linkTo(view, opening(""), { id: "to-results" }, "Results"),
    canShowAll && linkTo(view, { around: "all" }, {}, "Whole chapter"),
  ];
  const parts = [
    element("div", { className: "row" }, ...bar.filter(Boolean)),
    chapterLinks(reading, view, "Chapters"),
    element("p", { className: "caveat" }, [reading.note, caveatFor(reading.verses, reading.gloss_note)].join(" ").trim()),
    before >= 0 && moreLink(reading, view, before, "Earlier verses"),
    ...reading.verses.map((verse) => verseItem(verse, reading, view)),
    after < reading.length && moreLink(reading, view, after, "Later verses"),
    chapterLinks(reading, view, "Chapters, after the text"),
  ];
  $("#passage").replaceChildren(...parts.filter(Boolean));
}
