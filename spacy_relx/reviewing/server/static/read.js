// Draws the Read view: a whole document, in which names and facts can be marked anywhere.

import { go, handler, hint, remember, show } from "./parts.js";
import { factLine, picker } from "./picker.js";
import { change, get, orReload } from "./session.js";

const STATES = { answered: "your answer", right: "checked", wrong: "wrong", found: "drafted" };
// These outlast a visit to another view.
let query = "",
  lastId;

export async function read(view, wanted) {
  const list = html("ul", { class: "clusters" });
  const page = html("section", { class: "card" });
  const facts = html("aside");
  let documents = [],
    latest = 0;

  async function search(earlier = []) {
    const own = ++latest;
    const { total, hits } = await get("documents", { query, start: earlier.length });
    if (own !== latest) return;
    documents = [...earlier, ...hits];
    drawList(total);
  }
  function drawList(total = documents.total) {
    documents.total = total;
    const at = documents.findIndex((each) => each.document === lastId);
    const keys = { [at + 1]: "j", [at - 1]: "k" };
    const item = ({ document, title }, rank) =>
      html(
        "li",
        { "aria-current": rank === at ? "true" : null },
        html("button", { "data-key": keys[rank], tabindex: -1, click: handler(() => open(document)) }, title),
      );
    const more = html("li", {}, html("button", { class: "quiet", click: handler(() => search(documents)) }, "Show more"));
    show(list, documents.map(item), documents.length < total && more, !total && html("li", {}, hint("No document has these words.")));
  }

  async function open(id, start) {
    const shown = await get(`documents/${id}`);
    const reload = (at) => open(id, at);
    function saveFact(body, message) {
      const places = [body.head, body.tail].map(String).sort();
      const isSame = ({ head, tail }) => `${[head, tail].map((each) => `${each.start},${each.end}`).sort()}` === `${places}`;
      const version = shown.facts.find((each) => each.state === "answered" && isSame(each))?.version ?? 0;
      return orReload(change(`documents/${id}/facts`, { ...body, version }, message), reload);
    }
    const text = picker(shown, { saveFact, reload });
    const line = (fact) => {
      const isOpen = fact.state === "found" || fact.state === "answered";
      const route = isOpen ? `#teach/${fact.pair}/read` : "#verdicts";
      return factLine(fact, text, html("button", { class: "quiet", click: () => go(route) }, STATES[fact.state]));
    };
    remember(view, `#read/${(lastId = id)}`);
    drawList();
    show(page, html("cite", {}, shown.title), text.text, html("div", { class: "actions" }, text.marking), text.help);
    const keyOf = ({ head, label, tail, state }) => JSON.stringify([head.entity ?? head.text, label, tail.entity ?? tail.text, state]);
    const own = [...Map.groupBy(shown.facts.filter((fact) => fact.label), keyOf).values()].map(([fact]) => fact);
    show(facts, html("h3", {}, "Facts in this document"), own.length ? html("ul", { class: "facts" }, own.map(line)) : hint("None yet."));
    if (page.isConnected) text.focus(start);
    return text;
  }

  const input = html("input", {
    type: "search",
    "data-key": "/",
    "aria-label": "Search the documents",
    placeholder: "Search  ( / )",
    maxlength: 200,
    value: query,
    input: handler(() => ((query = input.value), search()), { waits: false }),
    keydown: ({ key }) => key === "Enter" && list.querySelector("button")?.click(),
  });
  await search();
  const first = wanted ?? lastId ?? documents[0]?.document;
  const text = first && (await open(first));
  const keys = html("h3", {}, "Documents ", html("kbd", {}, "J"), html("kbd", {}, "K"));
  show(view, html("aside", {}, keys, html("search", {}, input), list), page, facts);
  text?.focus();
}
