// The search over all pairs. It is remembered while the user answers one of its hits.

import { act, go, hint, passage, typeWord } from "./parts.js";
import { get, status } from "./session.js";

const PAUSE_MILLISECONDS = 150;
const asked = { query: "", one: "", other: "", show: "all" };

function hit(card) {
  const { answer } = card;
  const shown = answer && answer.forward !== card.forward && answer.label ? { ...card, pieces: turned(card.pieces) } : card;
  const text = answer ? (answer.label ?? "unrelated") : "Answer";
  return passage(shown, html("button", { class: answer ? "name" : "quiet", click: () => go(`#teach/${card.pair}`) }, text));
}

const turned = (pieces) => pieces.map(([text, role]) => [text, { head: "tail", tail: "head" }[role] ?? ""]);

// `onHits` gets what to show, or nothing once the search is cleared.
export function searchBox(onHits) {
  let latest = 0, timer;

  async function search(earlier = []) {
    const own = ++latest;
    if (!asked.query.trim() && !asked.one && !asked.other && asked.show === "all") return onHits();
    const { total, hits } = await get("search", { ...asked, start: earlier.length });
    if (own !== latest) return;
    const all = [...earlier, ...hits];
    onHits(
      html("h2", {}, counted(total, "pair")),
      hint(total ? "Answer one to teach it, or to start a new relation from it." : "No sentence with two names has all of these words."),
      all.map(hit),
      all.length < total && html("button", { click: act(() => search(all)) }, "Show more"),
    );
  }

  const soon = (name) => (event) => {
    asked[name] = event.target.value;
    clearTimeout(timer);
    timer = setTimeout(act(() => search(), { waits: false }), PAUSE_MILLISECONDS);
  };
  const choice = (name, label, options) =>
    html("select", { "aria-label": label, input: soon(name) }, options.map(([value, text]) => html("option", { value, selected: value === asked[name] ? "" : null }, text)));
  const types = [["", "any type"], ...Object.keys(status.types).filter(Boolean).map((type) => [type, typeWord(type)])];
  const box = html("input", { type: "search", "data-key": "/", "aria-label": "Search", placeholder: "Search by word or name  ( / )", value: asked.query, maxlength: 200, input: soon("query"), keydown: (event) => event.key === "Enter" && soon("query")(event) });
  return html("search", {}, box, choice("one", "One name's type", types), choice("other", "The other name's type", types), choice("show", "Which pairs", [["all", "all pairs"], ["answered", "my answers"]]));
}
