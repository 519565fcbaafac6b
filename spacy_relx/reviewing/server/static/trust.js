// Draws the Trust view: an audit of the model's predictions, the threshold, and the learning curve.

import { curveChart, intervalBar } from "./charts.js";
import { keptReason, trainedReport } from "./model.js";
import { button, claim, go, handler, hint, modalityHint, percent, range, show } from "./parts.js";
import { change, get, orReload, showError } from "./session.js";

const TARGETS = [null, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98];
// Which predictions are being audited: those of a `label`, those that reach a `threshold`, or all.
let part = {};

export async function trust(view) {
  const [audit, precision, promise, curve] = ["question", "precision", "promise", "curve"].map((name) =>
    html("section", { class: `card ${name}` }),
  );
  const first = await trainedReport(view);
  if (!first) return;
  if (part.label && !Object.hasOwn(first.relations, part.label)) part = {};
  let latest = 0;

  function drawFigures(report) {
    show(precision, precisionTable(report, focus));
    show(promise, targets(report.target, setTarget), outcome(report, focus));
  }
  async function refreshFigures() {
    const own = ++latest;
    const report = await get("trust");
    if (own === latest) drawFigures(report);
  }
  async function nextQuestion() {
    const question = await get("audit", part);
    audit.dataset.pair = question?.pair ?? "";
    show(audit, auditTitle(focus), auditQuestion(question, judge));
  }
  // The figures take longer, and the next answer need not wait for them.
  async function refresh() {
    await nextQuestion();
    refreshFigures().catch(showError);
  }
  function focus(chosen) {
    part = chosen;
    return refresh();
  }
  async function judge({ pair, guess: label, forward }, isRight) {
    const body = { label, forward, is_right: isRight };
    await orReload(
      change(`pairs/${pair}/verdict`, body, `Counted as ${isRight ? "right" : "wrong"}.`),
      refresh,
    );
    await refresh();
  }
  async function setTarget(target) {
    await change(
      "target",
      { precision: target },
      target ? `Asked for at least ${percent(target)} right.` : "Asked for everything.",
    );
    await refreshFigures();
  }

  const curveTitle = html("h3", {}, "Do more answers help?");
  drawFigures(first);
  show(curve, curveTitle, html("progress"));
  await nextQuestion();
  show(
    view,
    html("div", {}, audit, curve),
    html(
      "div",
      {},
      promise,
      precision,
      first.warnings.map((text) => html("p", { class: "caution" }, text)),
      first.log.length > 0 && html("details", { class: "hint" }, html("summary", {}, "The log of the training"), first.log.map((text) => hint(text))),
    ),
  );
  show(curve, curveTitle, learning(await get("curve")));
}

function auditTitle(focus) {
  const { label, threshold } = part;
  const among = label
    ? `what it finds of ${label}`
    : threshold
      ? `what scores ${threshold} or more`
      : "all that the model finds";
  return html(
    "div",
    { class: "title" },
    html("h3", {}, `Audit: drawn at random from ${among}`),
    (label || threshold) && button("Audit all", null, () => focus({}), { class: "quiet" }),
  );
}

function auditQuestion(question, judge) {
  if (!question) return html("h2", {}, "Nothing is left to check here");
  return [
    ...claim(question, question.guess, question.forward),
    html(
      "div",
      { class: "actions" },
      button("Right", "a", () => judge(question, true), { class: "primary" }),
      button("Wrong, or can’t tell", "x", () => judge(question, false)),
    ),
    modalityHint(question),
    hint("The model never learns from these answers, so they measure it fairly."),
  ];
}

function precisionTable(report, focus) {
  function row(name, estimate, chosen) {
    const { n_found: found, n_checked: checked, n_right: right } = estimate;
    const share = checked > 0 && [
      html("b", {}, percent(right / checked)),
      html("small", {}, range(estimate)),
    ];
    return html(
      "tr",
      { "aria-current": chosen.label === part.label && !part.threshold ? "true" : null },
      html(
        "th",
        { scope: "row" },
        button(name, null, () => focus(chosen), { class: "quiet", title: `Audit: ${name}` }),
      ),
      html("td", {}, found.toLocaleString("en")),
      html("td", {}, checked ? `${right} of ${checked}` : "–"),
      html("td", { class: "bar" }, checked > 0 && intervalBar(estimate, report.target)),
      html("td", {}, share),
    );
  }
  const heads = ["", "Found", "Right", "", "Precision"].map((text) => html("th", { scope: "col" }, text));
  const rows = Object.entries(report.relations).map(([label, estimate]) => row(label, estimate, { label }));
  return [
    html("h3", {}, "How much is right"),
    html(
      "table",
      {},
      html("thead", {}, html("tr", {}, heads)),
      html("tbody", {}, row("All", report.all, {}), rows),
    ),
    hint(
      "The true share lies in the range, with 95% confidence. Pairs that you answered are left out. " +
        "Click a relation to audit only that.",
    ),
    report.n_verdicts > 0 && keptVerdicts(report),
  ];
}

function keptVerdicts({ n_verdicts: total, n_kept: kept, n_waiting: waiting, all }) {
  const sentences = [
    kept < total ? `${kept} of your ${counted(total, "verdict")} are about what the model finds now. ` : "",
    all.n_gaps > 0 ? `The range is wider until you check ${counted(all.n_gaps, "new finding")} among them. ` : "",
    waiting > 0 ? `“All” leaves out ${waiting} until you have checked those drawn before. ` : "",
  ];
  return hint(sentences.join(""), button("List and correct the verdicts", "l", () => go("#verdicts"), { class: "quiet" }));
}

// Returns a button for each target. A menu would keep the focus, and take the audit's keys for its own.
function targets(target, setTarget) {
  const at = TARGETS.indexOf(target);
  const keys = { [at - 1]: "ArrowLeft", [at + 1]: "ArrowRight" };
  const chip = (each, rank) =>
    html(
      "button",
      {
        class: "chip",
        "aria-pressed": rank === at,
        "data-key": keys[rank],
        click: handler(() => setTarget(each)),
      },
      each ? percent(each) : "any",
    );
  return [
    html("h3", {}, "I want at least this much right ", html("kbd", {}, "←"), html("kbd", {}, "→")),
    html("div", { class: "chips" }, TARGETS.map(chip)),
  ];
}

function outcome(report, focus) {
  const { target, sure, likely, kept, advice, n_facts: all } = report;
  const left = ({ n_facts: count, threshold }) =>
    html(
      "p",
      { class: "outcome" },
      html("b", {}, counted(count, "fact")),
      count < all ? ` of ${all.toLocaleString("en")} left, ` : ", ",
      "with a score of ",
      html("b", {}, `${threshold}`),
      " or more",
    );
  const evidence = (cut) => `${cut.n_right} of ${cut.n_checked} checked were right: ${range(cut)}.`;
  const caution = (text) => html("p", { class: "caution" }, text);
  const next = advice && [
    hint(`About ${counted(advice.n_needed, "more verdict")} should tell whether you can have ${counted(advice.n_facts, "fact")}.`),
    part.threshold !== advice.threshold &&
      advice.n_facts < all &&
      button(`Audit scores from ${advice.threshold} up`, "c", () => focus({ threshold: advice.threshold })),
    advice.n_facts === all && (part.label || part.threshold) && button("Audit all", "c", () => focus({})),
  ];

  function state() {
    if (sure) return [left(sure), html("p", { class: "good" }, `Confirmed. ${evidence(sure)}`)];
    if (kept) return [left(kept), caution(keptReason(report))];
    if (likely) return [left(likely), caution(`Likely, but not yet confirmed. ${evidence(likely)}`)];
    if (report.all.n_checked < Math.min(report.least_checked, report.all.n_found))
      return [left(report), caution("Too few are checked to tell. Keep auditing.")];
    const remedy = advice ? "" : " Answer more questions.";
    return [left(report), caution(`So far no score gives ${percent(target)}, so nothing is left out.${remedy}`)];
  }
  return target ? [...state(), ...(next ?? [])] : left(report);
}

function learning({ points, is_rising: isRising, least_answers: least }) {
  if (!points.length) return hint(`The curve appears after ${least} answers in Teach.`);
  const verdict = isRising
    ? "Yes: the model is still getting better."
    : "The latest answers made little difference.";
  return [
    html("p", { class: "outcome" }, verdict),
    curveChart(points),
    hint(
      "How well it predicts answers that it was not shown (F1). The questions are the hard cases, " +
        "so the level is lower than in the text: read the slope.",
    ),
  ];
}
