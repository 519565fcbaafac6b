// Draws the Recall view: passages drawn at random, in which the user adds what the table lacks.

import { intervalBar } from "./charts.js";
import { trainedReport } from "./model.js";
import { button, hint, percent, range, show } from "./parts.js";
import { factLine, picker } from "./picker.js";
import { change, get, orReload, showError, status } from "./session.js";

const N_KEYS = 9;
const ENOUGH_PASSAGES = 50;
const STAGES = {
  name: ["A name was missed or cut", "Mark such names in all documents."],
  type: ["A name had another type", "Fix its type, or allow that type in the relation’s sentence."],
  pair: ["The two names were too far apart", "The model does not link these. Add them under Read."],
  decision: ["The model saw it, and said no", "Answer more questions, or ask for a lower precision."],
};

export async function recall(view) {
  const [reading, figures] = ["passage", "figures"].map((name) => html("section", { class: `card ${name}` }));
  if (!(await trainedReport(view))) return;
  let latest = 0;

  async function refreshFigures() {
    const own = ++latest;
    const report = await get("recall");
    if (own === latest) show(figures, summary(report));
  }
  async function next(start) {
    const page = await get("passage");
    reading.dataset.passage = page?.passage ?? "";
    const text = page ? draw(page) : show(reading, html("h2", {}, "You have read every passage"));
    if (reading.isConnected) text?.focus(start);
    refreshFigures().catch(showError);
    return text;
  }

  function draw(page) {
    const send = (path, body, message) => orReload(change(path, body, message), next);
    const saveFact = (body, message) => send(`passages/${page.passage}/missing`, body, `Missing: ${message}`);
    const text = picker(page, { bounds: page.bounds, saveFact, reload: next });

    async function toggle({ pair, label, forward, state, version }) {
      const body = { label, forward, version, is_right: state === "wrong" };
      await send(`pairs/${pair}/${state === "found" ? "verdict" : "correction"}`, body, `Counted as ${body.is_right ? "right" : "wrong"}.`);
      await next();
    }
    async function finish() {
      const right = page.facts.filter((each) => each.state === "found").map((each) => [each.pair, each.label, each.forward]);
      await send(`passages/${page.passage}/finish`, { right, version: page.version }, "Read the passage.");
      await next();
    }
    const line = (fact, rank) =>
      factLine(
        fact,
        text,
        fact.state === "answered"
          ? html("small", {}, "your answer")
          : button(fact.state === "wrong" ? "Right after all" : "Wrong", rank < N_KEYS ? `${rank + 1}` : null, () => toggle(fact), { class: "quiet" }),
      );
    show(
      reading,
      html("h3", {}, "Does this passage state a fact of yours that is not listed?"),
      html("cite", {}, page.title),
      text.text,
      text.help,
      page.facts.length ? html("ul", { class: "facts" }, page.facts.map(line)) : hint("Nothing was found here."),
      html("div", { class: "actions" }, button(page.facts.length ? "That is right, and nothing is missing" : "Nothing is missing", "a", finish, { class: "primary" }), text.marking),
      hint(`Your relations: ${status.relations.map((each) => each.name).join(", ")}.`),
      hint("For “she” or “the firm”, pick the name from the grey text before. What you add joins the table, but the model never learns from it."),
    );
    return text;
  }

  const text = await next();
  show(view, reading, figures);
  text?.focus();
}

function summary(report) {
  const { n_stated: stated, n_found: found, n_read: read, n_with_fact: useful, n_waiting: waiting, lost } = report;
  const title = html("h3", {}, "How much is found");
  const progress = [
    hint(
      `You have read ${read} of ${counted(report.n_passages, "passage")}, and ${useful} had a fact. ` +
        (useful < ENOUGH_PASSAGES ? `About ${ENOUGH_PASSAGES} with a fact give a useful range.` : ""),
    ),
    waiting > 0 && hint(`${counted(waiting, "more passage")} that you read will count again, once you have read the new ones before them.`),
  ];
  if (!stated) return [title, progress];
  const row = ([stage, [what, remedy]]) =>
    lost[stage] > 0 && html("tr", {}, html("th", { scope: "row" }, what, hint(remedy)), html("td", {}, `${lost[stage]}`));
  return [
    title,
    html("p", { class: "outcome" }, html("b", {}, percent(found / stated)), ` of the facts: ${range(report)}`),
    intervalBar({ ...report, n_right: found, n_checked: stated }),
    hint(`The table has ${found} of the ${stated} that these passages state. The true share lies in the range, with 95% confidence.`),
    progress,
    found < stated && [html("h3", {}, "Where the others were lost"), html("table", {}, html("tbody", {}, Object.entries(STAGES).map(row)))],
  ].flat();
}
