// The translation panel.
import { $, callApi, element, onSubmit } from "./common.js";

export async function startTranslate(panel) {
  const { source, target, q, translation } = panel.querySelector("form").elements;
  const languages = await callApi("languages");
  const nameOf = (code) => languages.find((language) => language.code === code)?.name ?? code;

  function offerTargets() {
    const sources = languages.filter(({ code }) => ["auto", code].includes(source.value));
    const offered = languages.filter(({ code }) => sources.some(({ targets }) => targets.includes(code)));
    const selected = target.value;
    target.replaceChildren(...offered.map(({ code, name }) => new Option(name, code, false, code === selected)));
    q.lang = source.value === "auto" ? "" : source.value;
  }

  source.append(...languages.filter(({ targets }) => targets.length).map(({ code, name }) => new Option(name, code)));
  source.addEventListener("change", offerTargets);
  offerTargets();

  function clear() {
    translation.value = "";
    $("#flags").replaceChildren();
  }

  onSubmit(panel, "Translating…", clear, async (signal) => {
    const fields = { q: q.value, source: source.value, target: target.value };
    const reply = await callApi("translate", fields, signal);
    Object.assign(translation, { value: reply.translatedText, lang: fields.target });
    const flags = reply.flags.map(({ line, reason }) => element("li", {}, `Check line ${line}: ${reason}.`));
    $("#flags").replaceChildren(...flags);
    const sourceName = nameOf(reply.detectedLanguage?.language ?? fields.source);
    return reply.model ? `From ${sourceName}, by ${reply.model}.` : `The text is already in ${sourceName}.`;
  });
}
