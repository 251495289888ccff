import { $, call, element } from "./common.js";
import { startLegal } from "./legal.js";
import { startSearch } from "./search.js";
import { startTranslate } from "./translate.js";

const STARTERS = { translate: startTranslate, legal: startLegal, search: startSearch };
const NAMES = Object.keys(STARTERS);

function show(chosen) {
  for (const name of NAMES) {
    $(`#${name}`).hidden = name !== chosen;
    Object.assign($(`#${name}-tab`), { ariaSelected: String(name === chosen), tabIndex: name === chosen ? 0 : -1 });
  }
  history.replaceState(null, "", `?tab=${chosen}`);
}

NAMES.forEach((name, place) => {
  $(`#${name}-tab`).addEventListener("click", () => show(name));
  $(`#${name}-tab`).addEventListener("keydown", (event) => {
    const next = { ArrowLeft: place - 1, ArrowRight: place + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    show(NAMES.at(next % NAMES.length));
    $("[aria-selected=true]").focus();
  });
});

try {
  const info = await call("info");
  $("#key-field").hidden = !info.needs_key;
  for (const name of NAMES) {
    const panel = $(`#${name}`);
    const absent = `This server does not have this tool. Start it with ${panel.dataset.flag}.`;
    if (info.graphs.includes(name)) await STARTERS[name](panel, info);
    else panel.replaceChildren(element("p", { className: "status" }, absent));
  }
  const asked = new URLSearchParams(location.search).get("tab");
  show(NAMES.includes(asked) ? asked : info.graphs[0]);
} catch (error) {
  $("#trouble").textContent = error.message;
}
