// Draws the Draft view: a sentence for each relation on the left, and the facts found so far on the right.

import {
  button,
  checkbox,
  detailsOf,
  go,
  handler,
  hint,
  inOrder,
  inPlainWords,
  modalityWord,
  openDialog,
  passage,
  percent,
  show,
  typeList,
} from "./parts.js";
import { editRelation } from "./relations.js";
import { change, get, isAtWork, showError, status } from "./session.js";

const POLL_MILLISECONDS = 1000;

export async function draft(view, wanted) {
  if (!status.draft)
    return show(
      view,
      html(
        "section",
        { class: "card wide" },
        html("h2", {}, "This review has no draft"),
        hint("For facts from a sentence, start it with --optimize accuracy --base en_core_web_trf."),
      ),
    );
  const relations = html("ol", { class: "choices" });
  const facts = html("section", { class: "card detail" });
  const chosen = status.relations.find((each) => each.name === decodeURIComponent(wanted ?? ""));
  let nPages = 1,
    timer,
    shown;

  async function load() {
    clearTimeout(timer);
    const wasAtWork = isAtWork();
    const { counts, total, hits } = await get("draft", chosen ? { relation: chosen.name } : {});
    for (let page = 1; page < nPages && hits.length < total; page++)
      hits.push(...(await get("draft", { ...(chosen && { relation: chosen.name }), start: hits.length })).hits);
    // Drawing again takes the focus away, so it is done only for news.
    const state = JSON.stringify([counts, hits, wasAtWork, status.relations]);
    if (state !== shown) {
      show(relations, relationItems(counts, chosen, wasAtWork));
      show(facts, factList(chosen, total, hits, wasAtWork, () => (nPages++, load())));
    }
    shown = state;
    if (wasAtWork) timer = setTimeout(() => view.isConnected && load().catch(showError), POLL_MILLISECONDS);
  }

  await load();
  show(view, html("aside", {}, html("h3", {}, "What to find"), sentenceForm(), relations), facts);
}

function sentenceForm() {
  const input = html("input", {
    name: "sentence",
    required: "",
    autocomplete: "off",
    "data-key": "a",
    "aria-label": "A sentence for a new relation",
    placeholder: "[organization] bought [organization]  ( A )",
  });
  async function add() {
    const { name } = await change("draft", { sentence: input.value }, `Added “${input.value}”.`);
    go(`#draft/${encodeURIComponent(name)}`);
  }
  const submit = (event) => (event.preventDefault(), handler(add)());
  return html(
    "form",
    { submit },
    input,
    hint(
      "Say it as a sentence, with a type in brackets for each of the two names. You can begin with a " +
        `name, as in “acquired: ”, and add details, as in “for [amount|price]”. Types: ${typeList()}.`,
    ),
    html(
      "div",
      { class: "actions" },
      html("button", { class: "primary" }, "Find it"),
      button("Tick built-in ones", "b", tickBuiltin),
    ),
  );
}

async function tickBuiltin() {
  const taken = new Set(status.relations.filter((each) => each.wording).map((each) => each.name));
  const offered = (await get("draft/builtin")).filter((each) => !taken.has(each.name));
  const box = ({ name, sentence }) =>
    checkbox([html("b", {}, name), " ", html("small", {}, inPlainWords(sentence))], name);
  const list = html("div", { class: "preview tall" }, offered.map(box));
  openDialog("Built-in relations", [list], { save: "Find these" }, async (ticked) => {
    const names = Object.keys(ticked);
    if (!names.length) throw new Error("Tick at least one.");
    await change("draft/builtin", { names }, `Added ${counted(names.length, "relation")}.`);
    go("#draft");
  });
}

function relationItems(counts, chosen, isSearching) {
  const item = (title, line, count, route, isCurrent) =>
    html(
      "li",
      {},
      html(
        "button",
        { "aria-pressed": isCurrent, click: () => go(route) },
        html("span", {}, html("b", {}, title), html("small", {}, line)),
        html("span", { class: count || isSearching ? "count" : "count caution" }, `${count}`),
      ),
    );
  const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
  const own = status.relations.map(({ name, sentence }) =>
    item(name, inPlainWords(sentence ?? ""), counts[name] ?? 0, `#draft/${encodeURIComponent(name)}`, name === chosen?.name),
  );
  return own.length > 1 ? [item("All", "", total, "#draft", !chosen), ...own] : own;
}

function factList(chosen, total, hits, isSearching, showMore) {
  if (!status.draft.is_in_use)
    return [
      html("h2", {}, "Say what you want to find"),
      hint("Type a sentence, or tick built-in relations. The first facts appear while the rest is read."),
    ];
  const actions = [
    button("Correct the draft", "c", () => go(chosen ? `#ask/${encodeURIComponent(chosen.name)}` : "#teach"), {
      class: "primary",
      title: "Answer the questions that it learns most from",
    }),
    chosen && button("Reword or remove", "n", () => editRelation(chosen, () => go("#draft"))),
  ];
  const nothing = isSearching
    ? html("progress")
    : html("p", { class: "caution" }, "Nothing in the text seems to say this. Try the words that the text would use, or other types.");
  return [
    html("h2", {}, counted(total, "fact"), chosen && ` of ${chosen.name}`, isSearching && " so far"),
    hint("The surest come first. Each is listed once for a document, and some will be wrong."),
    html("div", { class: "actions" }, actions),
    hits.length ? hits.map(fact) : nothing,
    hits.length < total && html("button", { click: handler(showMore) }, "Show more"),
  ];
}

function fact(card) {
  const [head, tail] = inOrder(card, card.forward).map((each) => each.entity ?? each.text);
  const answer = html(
    "button",
    { class: card.answer ? "name" : "quiet", click: () => go(`#teach/${card.pair}/draft`) },
    card.answer ? `You said ${card.answer.label ?? "unrelated"}` : "Answer",
  );
  const notes = [modalityWord(card), ...detailsOf(card), percent(card.score)].filter(Boolean);
  const line = html(
    "p",
    { class: "fact", dir: "auto" },
    html("b", {}, head),
    html("span", { class: "name" }, card.guess),
    html("b", {}, tail),
    html("small", {}, notes.join(" · ")),
  );
  return html("article", {}, line, passage(card, answer));
}
