import { $, call, element, onSubmit } from "./common.js";

export async function startTranslate(panel) {
  const { source, target, q, translation } = panel.querySelector("form").elements;
  const languages = await call("languages");
  const nameOf = (code) => languages.find((own) => own.code === code)?.name ?? code;

  function offerTargets() {
    const sources = languages.filter((own) => ["auto", own.code].includes(source.value));
    const offered = languages.filter(({ code }) => sources.some((own) => own.targets.includes(code)));
    const kept = target.value;
    target.replaceChildren(...offered.map(({ code, name }) => new Option(name, code, false, code === kept)));
    q.lang = source.value === "auto" ? "" : source.value;
  }

  source.append(...languages.filter((own) => own.targets.length).map((own) => new Option(own.name, own.code)));
  source.addEventListener("change", offerTargets);
  offerTargets();

  function clear() {
    translation.value = "";
    $("#flags").replaceChildren();
  }

  onSubmit(panel, "Translating…", clear, async (signal) => {
    const asked = { q: q.value, source: source.value, target: target.value };
    const reply = await call("translate", asked, signal);
    Object.assign(translation, { value: reply.translatedText, lang: asked.target });
    $("#flags").replaceChildren(...reply.flags.map((own) => element("li", {}, `Check line ${own.line}: ${own.reason}.`)));
    const from = nameOf(reply.detectedLanguage?.language ?? asked.source);
    return reply.model ? `From ${from}, by ${reply.model}.` : `The text is already in ${from}.`;
  });
}
