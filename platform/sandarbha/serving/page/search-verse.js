// One verse, for a reader who does not know its language: under each word its parts and their meanings, and the word of
// the question that it answers. A translation stands beside it.
import { $, element, onCopy } from "./common.js";

const LATIN_WORD = /^[\p{Script=Latin}\p{M}\P{L}]*$/u;
const BARS = /^(?: ?[।॥|/]+)?/;
const bodies = new WeakMap(); // for each verse, the element that holds its texts

const forScreenReaders = (text) => element("span", { className: "unseen" }, text);
const languageOf = (text) => (/\p{Script=Devanagari}/u.test(text) ? "sa" : "");

// Split a text at `spans`, which count in code points. `inside` gets each span's text and index, and `outside` the rest.
function splitAt(text, spans, inside, outside) {
  const letters = Array.from(text);
  const boundaries = [0, ...spans.flat(), letters.length];
  return boundaries.slice(1).flatMap((end, index) => {
    const piece = letters.slice(boundaries[index], end).join("");
    return index % 2 ? inside(piece, (index - 1) / 2) : outside(piece);
  });
}

// The written words that have a gloss or a match, in order. A match within a glossed word counts for the whole of it.
function annotatedWords({ glosses, matches }) {
  const words = glosses.map((gloss) => ({ ...gloss, answers: new Set() }));
  for (const { start, end, word } of matches) {
    let overlapping = words.find((other) => other.start < end && start < other.end);
    if (!overlapping) words.push((overlapping = { start, end, parts: [], answers: new Set() }));
    overlapping.answers.add(word);
  }
  return words.sort((one, other) => one.start - other.start);
}

function wordColumn(text, { parts, answers, start, end }) {
  const written = Array.from(text).slice(0, end - start).join("");
  const head = element("span", { lang: languageOf(written) }, answers.size ? element("mark", {}, written) : written, text.slice(written.length));
  const column = element("span", { className: "word" }, head);
  // The parts are in Latin letters. They would only repeat a word that is in those already, and is not parted.
  const isSpelt = parts.length > 1 || !LATIN_WORD.test(written);
  const glosses = parts.map((part) => {
    const spelling = isSpelt ? [element("i", { lang: "sa-Latn" }, part.text), " "] : [];
    return element("span", {}, ...spelling, element("span", { className: "meaning" }, part.english), " ");
  });
  if (glosses.length) column.append(" ", element("span", { className: "parts" }, ...glosses));
  if (answers.size) column.append(element("b", { className: "answer" }, forScreenReaders(" answers "), [...answers].join(", ")));
  return column;
}

function interlinear(verse) {
  const words = annotatedWords(verse);
  // The bar that ends a line stays with the word before it.
  const letters = Array.from(verse.text);
  const spans = words.map(({ start, end }) => [start, end + letters.slice(end, end + 3).join("").match(BARS)[0].length]);
  const plain = (text) => text.split(/(\n)/).map((line) => (line === "\n" ? element("br") : element("span", { lang: languageOf(line) }, line)));
  const pieces = splitAt(verse.text, spans, (written, index) => wordColumn(written, words[index]), plain);
  return element("p", { className: verse.glosses.length ? "original glossed" : "original", dir: "auto" }, ...pieces);
}

function translation(verse) {
  const pieces = splitAt(verse.translation, verse.translation_marks, (word) => element("mark", {}, word), String);
  const origin = element("small", {}, verse.machine_translated ? "Machine translation" : "Translation");
  return element("p", { className: "english" }, origin, " ", ...pieces);
}

function quotation(verse) {
  const english = verse.translation && verse.translation + (verse.machine_translated ? " (machine translation)" : "");
  return [verse.text, english, `— ${verse.citation}`].filter(Boolean).join("\n");
}

// `label` heads the verse: its number, or a link that has it.
export function verseBlock(verse, label) {
  const copy = element("button", { type: "button", className: "plain", ariaLabel: `Copy ${verse.locator} with its citation` }, "Copy");
  onCopy($("#search"), copy, "verse", () => quotation(verse));
  const body = element("div", { className: "texts" }, interlinear(verse), ...(verse.translation ? [translation(verse)] : []));
  bodies.set(verse, body);
  return element("div", { className: "verse" }, element("div", { className: "verse-head" }, label, copy), body);
}

// Give a verse that is on the page the translation that has come for it.
export function addTranslation(verse, { translation: english, translation_marks, machine_translated }) {
  Object.assign(verse, { translation: english, translation_marks, machine_translated });
  if (english) bodies.get(verse).append(translation(verse));
}

// The line that says how to read these verses. The server's `glossNote` says that a machine made their glosses.
export function caveatFor(verses, glossNote) {
  const marks = verses.some((verse) => verse.matches.length) && "Your own words are in bold, under those that answer them.";
  return verses.length ? [glossNote, marks].filter(Boolean).join(" ") : "";
}

export const headingOf = ({ id, title }) => (title.includes(id) ? title : title ? `${title} (${id})` : id);
