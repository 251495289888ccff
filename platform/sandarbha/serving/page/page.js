// The entry point: the tabs, and starting the panel of each graph that the server has.
import { $, callApi, element } from "./common.js";
import { startLegal } from "./legal.js";
import { startSearch } from "./search.js";
import { startTranslate } from "./translate.js";

const START_PANEL = { translate: startTranslate, legal: startLegal, search: startSearch };
const TABS = Object.keys(START_PANEL);

function showTab(chosen) {
  for (const name of TABS) {
    $(`#${name}`).hidden = name !== chosen;
    Object.assign($(`#${name}-tab`), { ariaSelected: String(name === chosen), tabIndex: name === chosen ? 0 : -1 });
  }
  history.replaceState(null, "", `?tab=${chosen}`);
}

TABS.forEach((name, index) => {
  $(`#${name}-tab`).addEventListener("click", () => showTab(name));
  $(`#${name}-tab`).addEventListener("keydown", (event) => {
    const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    showTab(TABS.at(next % TABS.length));
    $("[aria-selected=true]").focus();
  });
});

try {
  const info = await callApi("info");
  $("#key-field").hidden = !info.needs_key;
  for (const name of TABS) {
    const panel = $(`#${name}`);
    const notServed = `This server does not have this tool. Start it with ${panel.dataset.flag}.`;
    if (info.graphs.includes(name)) await START_PANEL[name](panel, info);
    else panel.replaceChildren(element("p", { className: "status" }, notServed));
  }
  const tabInUrl = new URLSearchParams(location.search).get("tab");
  showTab(TABS.includes(tabInUrl) ? tabInUrl : info.graphs[0]);
} catch (error) {
  $("#trouble").textContent = error.message;
}
