// Lists the verdicts of the audits, and lets the user correct one or take it back.

import { button, handler, hint, passage, show } from "./parts.js";
import { change, get, orReload } from "./session.js";

export async function verdicts(view) {
  async function load(nWanted = 1) {
    const all = [];
    let total = Infinity;
    while (all.length < Math.min(nWanted, total)) {
      const page = await get("verdicts", { start: all.length });
      total = page.total;
      all.push(...page.hits);
    }
    const reload = () => load(all.length);
    const content = [
      html("h2", {}, counted(total, "verdict")),
      hint("The newest come first. ", html("a", { href: "#trust" }, "Back to the audit")),
      html("ul", {}, all.map((card) => item(card, reload))),
      all.length < total && html("button", { click: handler(() => load(all.length + 1)) }, "Show more"),
    ];
    show(view, html("section", { class: "card wide lapsed" }, content));
  }
  await load();
}

function item(card, reload) {
  const { pair, guess: label, forward, version, is_right: wasRight } = card;
  async function correct(isRight, message) {
    await orReload(change(`pairs/${pair}/correction`, { label, forward, version, is_right: isRight }, message), reload);
    await reload();
  }
  const other = wasRight ? "wrong" : "right";
  const actions = html(
    "span",
    { class: "corrections" },
    button(`It is ${other}`, null, () => correct(!wasRight, `Counted as ${other}.`), { class: "quiet" }),
    button("Take it back", null, () => correct(null, "Took the verdict back."), { class: "quiet" }),
  );
  const verdict = html("span", { class: wasRight ? "good" : "problem" }, wasRight ? "right" : "wrong");
  return html("li", {}, html("p", {}, html("b", {}, label), " is ", verdict), passage(card, actions));
}
