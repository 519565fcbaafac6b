// Draws the Names view: entities that may be one, and the spellings that were taken for one.

import { button, field, handler, hint, openDialog, passage, show, typeWord } from "./parts.js";
import { change, get, orReload } from "./session.js";

const idOf = ({ name, type }) => [name, type];
const nMentions = ({ spellings }) => spellings.reduce((sum, each) => sum + each.count, 0);
const summary = (entity) => html("small", {}, ` ${typeWord(entity.type)} · ${counted(nMentions(entity), "mention")}`);
let query = "";

export async function names(view) {
  const [proposals, list] = [html("section", { class: "card proposals" }), html("div", { class: "entities" })];
  let latest = 0;

  async function send(action, body, message) {
    await orReload(change(`entities/${action}`, body, message), load);
    await load();
  }
  const merge = (entity, into) => send("merge", { entity: idOf(entity), into: idOf(into) }, `${entity.name} is now ${into.name}.`);

  async function search(earlier = []) {
    const own = ++latest;
    const { total, hits } = await get("entities", { query, start: earlier.length });
    if (own !== latest) return;
    const all = [...earlier, ...hits];
    show(
      list,
      hint(`${total.toLocaleString("en")} in all. Those with most spellings come first.`),
      all.map((entity) => entityItem(entity, send, merge)),
      all.length < total && html("button", { click: handler(() => search(all)) }, "Show more"),
    );
  }
  async function load() {
    const [first, ...others] = await get("entities/duplicates");
    show(proposals, html("h3", {}, "Are these the same?"), first ? proposal(first, others, send, merge) : hint("No other names look alike."));
    await search();
  }

  const input = html("input", {
    type: "search",
    "data-key": "/",
    "aria-label": "Search the names",
    placeholder: "Search any spelling  ( / )",
    maxlength: 200,
    value: query,
    input: handler(() => ((query = input.value), search()), { waits: false }),
  });
  await load();
  show(view, proposals, html("section", { class: "card" }, html("h3", {}, "What is taken for one"), html("search", {}, input), list));
}

function proposal({ entity, into, reason }, others, send, merge) {
  const side = (each) => [html("p", { dir: "auto" }, html("b", {}, each.name), summary(each)), passage(each.spellings[0])];
  const differ = () => send("apart", { entity: idOf(entity), other: idOf(into) }, `${entity.name} is not ${into.name}.`);
  return [
    hint(`${reason}.`),
    ...side(entity),
    ...side(into),
    html(
      "div",
      { class: "actions" },
      button(`The same: ${into.name}`, "a", () => merge(entity, into), { class: "primary" }),
      entity.name !== into.name && button(`The same: ${entity.name}`, "f", () => merge(into, entity)),
      button("Different", "x", differ),
    ),
    hint("Your decisions reach every export of facts, and come out as a table of aliases under Take away."),
    others.length > 0 && hint("Next: ", others.slice(0, 4).map((each) => `${each.entity.name} and ${each.into.name}`).join("; ")),
  ];
}

function entityItem(entity, send, merge) {
  const { name, spellings } = entity;
  const split = ({ text }) => send("split", { entity: idOf(entity), spelling: text }, `${text} is an entity of its own.`);
  const example = (each) =>
    passage(each, spellings.length > 1 && button("Split this spelling off", null, () => split(each), { class: "quiet" }));
  return html(
    "details",
    {},
    html(
      "summary",
      { dir: "auto" },
      html("b", {}, name),
      summary(entity),
      html("div", {}, spellings.map((each) => each.text).filter((text) => text !== name).join(" · ")),
    ),
    spellings.map(example),
    html("div", { class: "actions" }, button("Merge it into another", null, () => askTarget(entity, merge))),
  );
}

function askTarget(entity, merge) {
  const found = html("div", { class: "preview" });
  let hits = [];
  async function look({ target }) {
    const own = (await get("entities", { query: target.value })).hits.filter((each) => `${idOf(each)}` !== `${idOf(entity)}`);
    if (target.value !== input.value) return;
    hits = own;
    const choice = (each, rank) =>
      html("label", { class: "tick" }, html("input", { type: "radio", name: "rank", value: rank, checked: rank ? null : "" }), each.name, summary(each));
    show(found, hits.map(choice));
  }
  const input = html("input", { autofocus: "", autocomplete: "off", maxlength: 200, input: handler(look, { waits: false }) });
  openDialog(`Merge ${entity.name} into`, [field("The other’s name", input), found], { save: "Merge" }, ({ rank }) => {
    if (!hits[rank]) throw new Error("Type a part of the other’s name, and choose it.");
    return merge(entity, hits[rank]);
  });
}
