// The entry point: a tab for each graph that the server has. A graph's panel is a section of index.html, with a style
// sheet and a script that are named for the graph. The script exports `start(panel, info)`. A panel gets the event `show`
// when its tab is chosen, and again after Back or Forward, since it may keep its own state in the URL.
import { $, callApi } from "./common.js";

const TITLE = document.title;

function showTab(tabs, chosen) {
  for (const name of tabs) {
    $(`#${name}`).hidden = name !== chosen;
    Object.assign($(`#${name}-tab`), { ariaSelected: String(name === chosen), tabIndex: name === chosen ? 0 : -1 });
  }
  const parameters = new URLSearchParams(location.search);
  if (parameters.get("tab") !== chosen) {
    parameters.set("tab", chosen);
    history.replaceState(history.state, "", `?${parameters}`);
  }
  document.title = TITLE;
  $(`#${chosen}`).dispatchEvent(new Event("show"));
}

function showTabInUrl(tabs) {
  const parameters = new URLSearchParams(location.search);
  const named = parameters.get("tab") ?? ((parameters.has("q") || parameters.has("read")) && "search");
  showTab(tabs, tabs.includes(named) ? named : tabs[0]);
}

function addTab(name, index, tabs) {
  const tab = $(`#${name}-tab`);
  tab.hidden = false;
  tab.addEventListener("click", () => showTab(tabs, name));
  tab.addEventListener("keydown", (event) => {
    const next = { ArrowLeft: index - 1, ArrowRight: index + 1, Home: 0, End: -1 }[event.key];
    if (next === undefined) return;
    event.preventDefault();
    showTab(tabs, tabs.at(next % tabs.length));
    $("[aria-selected=true]").focus();
  });
}

try {
  const info = await callApi("info");
  $("#key-field").hidden = !info.needs_key;
  await Promise.all(info.graphs.map(async (name) => (await import(`./${name}.js`)).start($(`#${name}`), info)));
  info.graphs.forEach(addTab);
  addEventListener("popstate", () => showTabInUrl(info.graphs));
  showTabInUrl(info.graphs);
} catch (error) {
  $("#trouble").textContent = error.message;
}
