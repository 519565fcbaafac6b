// Searches all pairs. The search is remembered while the user answers one of its hits.

import { answerable, handler, hint, option, typeWord } from "./parts.js";
import { get, status } from "./session.js";

const PAUSE_MILLISECONDS = 150;
const NOTHING = { query: "", one: "", other: "", show: "all" };
const asked = { ...NOTHING };

export const isSearching = () => Object.keys(NOTHING).some((name) => asked[name].trim() !== NOTHING[name]);

// Builds the search form. `onHits` gets the elements to show, or none once the search is emptied.
export function searchBox(onHits) {
  let latest = 0,
    timer;

  async function run(earlier = []) {
    clearTimeout(timer);
    const own = ++latest;
    if (!isSearching()) return onHits();
    const { total, hits } = await get("search", { ...asked, start: earlier.length });
    if (own !== latest) return;
    const all = [...earlier, ...hits];
    return onHits(
      html("h2", {}, counted(total, "pair")),
      hint(
        total
          ? "Answer one to train the model on it, or to start a new relation from it."
          : "Nothing fits. Only sentences with two names are searched.",
      ),
      all.map(answerable),
      all.length < total && html("button", { click: handler(() => run(all)) }, "Show more"),
    );
  }
  function clear() {
    clearTimeout(timer);
    latest++;
    Object.assign(asked, NOTHING);
    for (const input of element.children) input.value = asked[input.name];
  }
  function input({ target }) {
    asked[target.name] = target.value;
    clearTimeout(timer);
    timer = setTimeout(
      handler(() => run(), { waits: false }),
      PAUSE_MILLISECONDS,
    );
  }
  async function toFirstHit({ key }) {
    if (key !== "Enter") return;
    await run();
    document.querySelector(".detail blockquote button")?.focus();
  }

  const element = html("search", { input }, queryInput(handler(toFirstHit, { waits: false })), filters());
  return { element, run, clear };
}

const queryInput = (keydown) =>
  html("input", {
    type: "search",
    name: "query",
    "data-key": "/",
    "aria-label": "Search",
    placeholder: "Search by word or name  ( / )",
    autocomplete: "off",
    value: asked.query,
    maxlength: 200,
    keydown,
  });

function filters() {
  const types = Object.keys(status.types)
    .filter(Boolean)
    .map((type) => [type, typeWord(type)]);
  const choice = (name, label, options) =>
    html(
      "select",
      { name, "aria-label": label },
      options.map(([value, text]) => option(value, text, value === asked[name])),
    );
  return [
    choice("one", "One name’s type", [["", "any type"], ...types]),
    choice("other", "The other name’s type", [
      ["", "with any type"],
      ...types.map(([type, word]) => [type, `with ${word}`]),
    ]),
    choice("show", "Which pairs", Object.entries({ all: "all pairs", answered: "my answers" })),
  ];
}
