// Take away: the facts, the answers and the pipeline.

import { trainedReport } from "./model.js";
import { act, hint, percent, show } from "./parts.js";
import { get, linkTo, post, status } from "./session.js";

export async function takeAway(view) {
  const report = await trainedReport(view);
  if (!view.isConnected) return;
  const answers = (...more) => offer("Your answers", `${counted(status.n_answers, "answer")} as records, with all of the text.`, [["answers.jsonl", "Records", "3"]], ...more);
  if (!report) return view.append(answers());
  const { command } = await get("exports");
  const { target, sure, likely, threshold } = report;
  const cut = sure ?? likely;
  const promise = !target ? null : sure ? html("p", { class: "good" }, `At least ${percent(target)} of the model’s findings are right, by your audit.`) : html("p", { class: "caution" }, `The audit has not confirmed ${percent(target)}.`);
  show(
    view,
    offer(
      "The facts",
      `${counted((cut ?? report).n_facts, "fact")}, each with the sentences that state it. What you accepted is in, and what you rejected is out. The rest scored ${threshold} or more.`,
      [["facts.csv", "Spreadsheet", "1"], ["facts.html", "Page with a graph", "2"]],
      promise,
    ),
    answers(hint("From them, this makes the same pipeline:"), html("pre", {}, command)),
    offer("The pipeline", "A spaCy pipeline that finds these relations in new text. It holds none of yours.", [["pipeline", "Folder", "4"], ["wheel", "Wheel for pip", "5"]], hint("To run the folder on more documents:"), html("pre", {}, "python -m spacy relx extract pipeline more/ --output relations.csv")),
  );
}

function offer(title, text, files, ...more) {
  const outcome = html("p", { class: "hint saved", role: "status" });
  async function write(name, pressed) {
    pressed.disabled = true;
    show(outcome, html("progress"));
    try {
      const { path, is_file: isFile } = await post(`exports/${name}`);
      show(outcome, "Saved as ", html("code", {}, path));
      if (isFile) html("a", { href: linkTo(`exports/${name}`), download: "" }).click();
    } catch (error) {
      show(outcome);
      throw error;
    } finally {
      pressed.disabled = false;
    }
  }
  const choice = ([name, label, key], rank) => html("button", { class: rank ? "" : "primary", "data-key": key, click: act((event) => write(name, event.currentTarget), { waits: false }) }, label, html("kbd", {}, key));
  return html("section", { class: "card" }, html("h2", {}, title), html("p", {}, text), more, html("div", { class: "actions" }, files.map(choice)), outcome);
}
