// The search panel. Every control changes the URL, and `show` then fetches and draws the view that the URL names.
import { $, callApi, element, showStatus } from "./common.js";
import { PAGE_HITS, addressOf, currentView, opening, searching } from "./search-address.js";
import { fetchPassage, fetchResults, fetchTranslations, hasResultsFor } from "./search-fetch.js";
import { showPassage } from "./search-passage.js";
import { showResults } from "./search-results.js";
import { addTranslation, headingOf } from "./search-verse.js";

const HINT = "Ask in English, or type a name, a line of the text, or a verse's number.";

const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const busy = (text) => [element("progress", { ariaHidden: "true" }), text];

function resultsLine({ hits, mayHaveMore, model }, view) {
  const weak = hits.filter((hit) => hit.weak).length;
  const number = `${mayHaveMore ? "The first " : ""}${count(hits.length, "result")}${view.book && ` in book ${view.book}`}`;
  return `${number}${weak ? `, ${weak === hits.length && weak > 1 ? "all" : weak} weak` : ""}. From ${model}.`;
}

export function start(panel, info) {
  const form = panel.querySelector("form");
  const { q, script, book, glosses } = form.elements;
  let lastRequest, shownAddress, hasBooks;
  let subject = ""; // of the view, for the browser's tab and history

  const showTitle = () => panel.hidden || (document.title = `${subject && `${subject} – `}Sandarbha`);

  function reveal(id, title) {
    for (const name of ["results", "passage"]) $(`#${name}`).hidden = name !== id;
    subject = title;
    showTitle();
  }

  // Fetch a view and draw it. Returns its status line, and the hits or the passage that it shows.
  async function draw(view, signal) {
    if (view.read) {
      const reading = await fetchPassage(view, signal);
      showPassage(reading, view);
      reveal("passage", reading.focus.length ? view.read : headingOf(reading));
      const part = `${reading.verses.length} of the chapter's ${count(reading.length, "passage")}.`;
      return [reading.verses.length < reading.length ? part : "The whole chapter.", [reading]];
    }
    if (!view.q) {
      reveal(null, "");
      return [HINT, []];
    }
    const found = await fetchResults(view, signal);
    if (found.is_reference) {
      const place = { ...view, ...searching(""), ...opening(view.q) };
      shownAddress = addressOf(place);
      history.replaceState(null, "", addressOf({ ...place, tab: new URLSearchParams(location.search).get("tab") }));
      return draw(place, signal);
    }
    showResults(found, view);
    reveal("results", view.q);
    return [resultsLine(found, view), found.hits];
  }

  async function translate(documents, view, status, signal) {
    if (!documents.some(({ verses }) => verses.some((verse) => !verse.translation))) return;
    const progress = element("span", {}, " Translating…");
    showStatus(panel, status, progress);
    try {
      for await (const pair of fetchTranslations(documents, view, signal)) addTranslation(...pair);
      progress.remove();
    } catch (error) {
      if (!signal.aborted) showStatus(panel, new Error(`The verses could not be translated. ${error.message}`));
    }
  }

  // Show the view in the URL. A newer call cancels this one. `settle` then puts the focus where reading goes on.
  async function show(settle) {
    const view = currentView();
    lastRequest?.abort();
    const { signal } = (lastRequest = new AbortController());
    shownAddress = addressOf(view);
    fillForm(view);
    if (!hasBooks) listBooks();
    showStatus(panel, ...busy(view.read ? "Opening…" : "Searching…"));
    try {
      const [status, documents] = await draw(view, signal);
      showStatus(panel, status);
      if (!panel.hidden) settle?.();
      if (info.translates_verses) translate(documents, view, status, signal);
    } catch (error) {
      if (signal.aborted) return;
      shownAddress = null;
      // Only a failure to get more results leaves the old ones, since they still answer the question in the URL.
      if (view.read || $("#results").hidden || !hasResultsFor(view)) {
        showResults({ hits: [], words: error.words ?? [] }, view);
        reveal("results", view.read || view.q);
      }
      showStatus(panel, error);
    }
  }

  function fillForm(view) {
    if (view.book && ![...book.options].some(({ value }) => value === view.book)) book.add(new Option(view.book, view.book));
    [q.value, script.value, book.value, glosses.checked] = [view.q, view.script, view.book, view.glosses];
    book.hidden = book.length === 1;
  }

  async function listBooks() {
    if (info.needs_key && !$("#key").value.trim()) return;
    const { books } = await callApi("books").catch(() => ({})); // the search has said what is wrong. The next tries again
    if (!books) return;
    hasBooks = true;
    const chosen = book.value;
    const names = books.length > 1 ? books : [];
    const options = [...new Set([...names, chosen])].filter(Boolean).map((name) => new Option(/^\d/.test(name) ? `Book ${name}` : name, name));
    book.replaceChildren(book.options[0], ...options);
    Object.assign(book, { value: chosen, hidden: !options.length });
  }

  // Go to another address, noting first where the reader is, for Back. The browser's own note would be of no use, since
  // a view may have to be fetched again, and translations change its height.
  function go(address, settle, link) {
    if (address !== addressOf(currentView())) {
      history.replaceState({ link: link?.getAttribute("href"), top: link?.getBoundingClientRect().top }, "");
      history.scrollRestoration = "manual";
      history.pushState(null, "", address);
      history.scrollRestoration = "auto";
    }
    return show(settle);
  }

  function restorePlace() {
    const link = visibleLink(history.state.link);
    link?.focus({ preventScroll: true });
    scrollTo(0, link ? scrollY + link.getBoundingClientRect().top - history.state.top : 0);
  }

  const visibleLink = (address) => [...panel.querySelectorAll("a")].find((link) => link.offsetParent && link.getAttribute("href") === address);

  function focusOn(node, block = "start") {
    node.focus({ preventScroll: true });
    node.scrollIntoView({ block });
  }

  // Focus the verse at `position`, or else the one that was asked for, or else the heading.
  function focusPassage(position) {
    if ($("#passage").hidden) return;
    const verse = $(position ? `.verse[data-position="${position}"]` : ".verse[aria-current]");
    if (verse) return focusOn(verse, verse.offsetHeight < innerHeight ? "center" : "start");
    $("#passage-title").focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  function submit(changes) {
    const view = { ...currentView(), script: script.value, book: book.value, glosses: glosses.checked, ...changes };
    go(addressOf(view), changes.q ? () => focusPassage() : undefined);
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (q.value.trim()) submit(searching(q.value.trim()));
    else showStatus(panel, new Error("Type a question first."));
  });
  form.addEventListener("change", ({ target }) => {
    const typed = q.value.trim();
    // Another script keeps the open passage, but another book or question is a new search.
    if (target !== q) submit(typed && (target === book || typed !== currentView().q) ? searching(typed) : {});
  });

  let openedFrom; // the address of the link in the results that opened a passage
  panel.addEventListener("click", (event) => {
    const link = event.target.closest("a");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    const address = link.getAttribute("href");
    if (link.closest("#hits")) openedFrom = address;
    const settle = () => {
      if ($("#results").hidden) return focusPassage(link.dataset.position);
      focusOn((link.id === "to-results" && visibleLink(openedFrom)) || $("#hits a") || q, "center");
    };
    go(address, settle, link);
  });

  $("#more-hits").addEventListener("click", () => {
    const shown = $("#hits").children.length;
    history.replaceState(null, "", addressOf({ ...currentView(), results: shown + PAGE_HITS }));
    show(() => ($("#hits").children[shown] ?? $("#hits").lastChild).querySelector("a").focus());
  });

  panel.addEventListener("show", () => {
    if (shownAddress === addressOf(currentView())) showTitle();
    else show(history.state ? restorePlace : () => focusPassage());
  });
  // A link to a server with keys fails until one is typed.
  $("#key").addEventListener("change", () => !panel.hidden && (shownAddress ? listBooks() : show(() => focusPassage())));
}
