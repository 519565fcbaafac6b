// Draws the Take away view, which exports the facts, the answers and the pipeline.

import { keptReason, trainedReport } from "./model.js";
import { handler, hint, percent, show } from "./parts.js";
import { get, linkTo, post, status } from "./session.js";

export async function takeAway(view) {
  const report = await trainedReport(view);
  if (!view.isConnected) return;
  if (!report) return view.append(answers());
  const { command, folder } = await get("exports");
  const retraining = [hint(`From them, this ${status.draft?.is_in_use ? "opens another review" : "makes the same pipeline"}:`), html("pre", {}, command)];
  show(
    view,
    facts(report),
    answers(...retraining),
    pipeline(),
    decisions(),
    hint("All is saved in ", html("code", {}, folder), ". Run the commands there."),
  );
}

function facts(report) {
  const { target, sure, likely, kept, threshold } = report;
  const text =
    `${counted((kept ?? sure ?? likely ?? report).n_facts, "fact")}, each with the sentences that state it. ` +
    `What you accepted is in, and what you rejected is out. The rest scored ${threshold} or more.`;
  const promise = sure
    ? html(
        "p",
        { class: "good" },
        `At least ${percent(target)} of the model’s predictions are right, by your audit.`,
      )
    : html(
        "p",
        { class: "caution" },
        kept ? keptReason(report) : `The audit has not confirmed that ${percent(target)} are right.`,
      );
  const files = [
    { name: "facts.csv", label: "Spreadsheet", key: "1" },
    { name: "facts.html", label: "Page with a graph", key: "2" },
    { name: "facts.xlsx", label: "Excel workbook", key: "6" },
  ];
  return offer("The facts", text, files, target && promise);
}

function answers(...more) {
  const text = `${counted(status.n_answers, "answer")} as records, with all of the text.`;
  return offer("Your answers", text, [{ name: "answers.jsonl", label: "Records", key: "3" }], ...more);
}

function decisions() {
  return offer("For other commands", "The names that you merged, for --aliases; those that you fixed, for --terms; and your relations, for --schema.", [
    { name: "aliases.csv", label: "Aliases", key: "7" },
    { name: "terms.csv", label: "Terms", key: "8" },
    { name: "schema.yml", label: "Schema", key: "9" },
  ]);
}

function pipeline() {
  return offer(
    "The pipeline",
    "A spaCy pipeline that finds these relations in new text. It holds none of yours, but for the names that you fixed.",
    [
      { name: "pipeline", label: "Folder", key: "4" },
      { name: "wheel", label: "Wheel for pip", key: "5" },
    ],
    hint("To run the folder on more documents:"),
    html("pre", {}, "python -m spacy relx extract pipeline more/ --output relations.csv"),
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
  const choice = ({ name, label, key }, rank) =>
    html(
      "button",
      {
        class: rank ? "" : "primary",
        "data-key": key,
        click: handler((event) => write(name, event.currentTarget), { waits: false }),
      },
      label,
      html("kbd", {}, key),
    );
  return html(
    "section",
    { class: "card" },
    html("h2", {}, title),
    html("p", {}, text),
    more,
    html("div", { class: "actions" }, files.map(choice)),
    outcome,
  );
}
