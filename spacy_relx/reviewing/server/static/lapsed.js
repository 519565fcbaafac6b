// Lists the decisions that are kept but no longer apply.

import { hint, passage, show } from "./parts.js";
import { get } from "./session.js";

const KINDS = { answer: "Answer", verdict: "Verdict", fix: "Fixed name", cluster: "Cluster", passage: "Passage" };

export async function lapsed(view) {
  const all = await get("lapsed");
  const item = (each) =>
    html(
      "li",
      {},
      html("p", {}, `${KINDS[each.kind]}: `, html("b", {}, each.decision), " ", html("small", {}, each.cause)),
      each.pieces.length > 0 && passage(each),
    );
  const content = all.length
    ? [
        html("h2", {}, "Decisions that no longer apply"),
        hint("They are kept, and apply again if their words come back. Each is shown as it was made."),
        html("ul", {}, all.map(item)),
      ]
    : html("h2", {}, "All your decisions apply");
  show(view, html("section", { class: "card wide" }, content));
}
