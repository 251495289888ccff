import { $, call, element, onSubmit } from "./common.js";

function marked(text, marks) {
  const letters = Array.from(text); // marks count in code points
  const ends = [0, ...marks.flat(), letters.length];
  return ends.slice(1).map((end, place) => {
    const part = letters.slice(ends[place], end).join("");
    return place % 2 ? element("mark", {}, part) : part;
  });
}

function verseLines(verse) {
  const lang = /\p{Script=Devanagari}/u.test(verse.text) ? "sa" : "";
  const line = element("p", { lang }, element("small", { lang: "en" }, verse.reference), ...marked(verse.text, verse.marks));
  const english = element("p", { className: "english" }, ...marked(verse.translation, verse.translation_marks));
  return verse.translation ? [line, english] : [line];
}

export function startSearch(panel) {
  const form = panel.querySelector("form");
  const { q, script } = form.elements;
  form.querySelector("fieldset").addEventListener("change", () => q.value.trim() && form.requestSubmit());

  onSubmit(panel, "Searching…", () => $("#hits").replaceChildren(), async (signal) => {
    const asked = { q: q.value, iast: script.value === "iast", devanagari: script.value === "devanagari" };
    const { hits, model } = await call("search", asked, signal);
    for (const hit of hits) {
      const heading = element("h2", {}, hit.title.includes(hit.id) ? hit.title : `${hit.id} ${hit.title}`);
      $("#hits").append(element("li", {}, heading, ...hit.verses.flatMap(verseLines)));
    }
    return `${hits.length === 1 ? "1 document" : `${hits.length} documents`}, from ${model}.`;
  });
}
