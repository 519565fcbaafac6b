// Trust: an audit of what the model finds, a threshold, and whether more answers help.

import { curveChart, intervalBar } from "./charts.js";
import { trainedReport } from "./model.js";
import { act, button, claim, hint, percent, show } from "./parts.js";
import { change, Conflict, get } from "./session.js";

const TARGETS = [0.7, 0.8, 0.85, 0.9, 0.95, 0.98];
// The part of the findings that is being checked: a `label`, a `threshold`, or all.
let part = {};

// An interval is never shown narrower than it is.
const range = ({ low, high }) => `${Math.floor(100 * low)}–${Math.ceil(100 * high)}%`;

export async function trust(view) {
  const [audit, precision, promise, curve] = ["question", "precision", "promise", "curve"].map((name) => html("section", { class: `card ${name}` }));
  let report = await trainedReport(view);
  if (!report) return;
  if (part.label && !Object.hasOwn(report.relations, part.label)) part = {};

  async function refresh() {
    drawQuestion(await get("audit", part));
    report = await get("trust");
    drawPrecision();
    drawPromise();
  }
  const focus = (chosen) => ((part = chosen), refresh());

  function drawQuestion(question) {
    const among = part.label ? `what it finds of ${part.label}` : part.threshold ? `what scores ${part.threshold} or more` : "all that the model finds";
    const title = html("div", { class: "title" }, html("h3", {}, `Audit: drawn at random from ${among}`), Object.keys(part).length > 0 && button("Audit all", null, () => focus({}), { class: "quiet" }));
    audit.dataset.pair = question?.pair ?? "";
    if (!question) return show(audit, title, html("h2", {}, "Nothing is left to check here"));
    const { pair, guess: label, forward } = question;
    async function judge(isRight) {
      try {
        await change(`pairs/${pair}/verdict`, { label, forward, is_right: isRight }, `Counted as ${isRight ? "right" : "wrong"}.`);
      } catch (error) {
        if (error instanceof Conflict) await refresh();
        throw error;
      }
      await refresh();
    }
    show(
      audit,
      title,
      claim(question, label, forward),
      html("div", { class: "actions" }, button("Right", "a", () => judge(true), { class: "primary" }), button("Wrong, or can’t tell", "x", () => judge(false))),
      hint("The model never learns from these answers, so they measure it fairly."),
    );
  }

  function drawPrecision() {
    const row = (name, estimate, chosen) =>
      html(
        "tr",
        { "aria-current": chosen.label === part.label && !part.threshold ? "true" : null },
        html("th", { scope: "row" }, button(name, null, () => focus(chosen), { class: "quiet", title: "Audit these" })),
        html("td", {}, estimate.n_found.toLocaleString("en")),
        html("td", {}, estimate.n_checked ? `${estimate.n_right} of ${estimate.n_checked}` : "–"),
        html("td", {}, estimate.n_checked > 0 && intervalBar(estimate, report.target)),
        html("td", {}, estimate.n_checked > 0 && [html("b", {}, percent(estimate.n_right / estimate.n_checked)), " ", html("small", {}, range(estimate))]),
      );
    const heads = ["", "Found", "Right", "", "Precision"].map((text) => html("th", { scope: "col" }, text));
    const rows = Object.entries(report.relations).map(([label, estimate]) => row(label, estimate, { label }));
    show(
      precision,
      html("h3", {}, "How much is right"),
      html("table", {}, html("thead", {}, html("tr", {}, heads)), html("tbody", {}, row("All", report.all, {}), rows)),
      hint("The true share lies in the range, with 95% confidence. Pairs that you taught are left out. Click a relation to audit only that."),
    );
  }

  function drawPromise() {
    const { target, sure, likely, n_facts: all } = report;
    async function setTarget(event) {
      const chosen = Number(event.target.value) || null;
      await change("target", { precision: chosen }, chosen ? `Asked for at least ${percent(chosen)} right.` : "Asked for everything.");
      await refresh();
    }
    const options = [html("option", { value: "" }, "everything it finds"), ...TARGETS.map((each) => html("option", { value: each, selected: each === target ? "" : null }, `at least ${percent(each)} right`))];
    const outcome = (cut) => html("p", { class: "outcome" }, html("b", {}, counted(cut.n_facts, "fact")), ` of ${all.toLocaleString("en")}, at the threshold `, html("b", {}, `${cut.threshold}`));
    const evidence = (cut) => `${cut.n_right} of ${cut.n_checked} checked were right: ${range(cut)}.`;
    const auditMore = (cut) => button(`Audit from ${cut.threshold} up`, "c", () => focus({ threshold: cut.threshold }));
    let said;
    if (!target) said = [html("p", { class: "outcome" }, html("b", {}, counted(all, "fact")), ", at the model’s own threshold ", html("b", {}, `${report.threshold}`))];
    else if (sure) said = [outcome(sure), html("p", { class: "good" }, `Confirmed. ${evidence(sure)}`), likely?.threshold < sure.threshold && [hint(`${counted(likely.n_facts, "fact")} may be within reach.`), auditMore(likely)]];
    else if (likely) said = [outcome(likely), html("p", { class: "caution" }, `Likely, but not yet confirmed. ${evidence(likely)}`), auditMore(likely)];
    else said = [html("p", { class: "caution" }, `So far no threshold gives ${percent(target)}, so none is applied. Audit more, or teach more.`), report.strictest && auditMore(report.strictest)];
    show(promise, html("label", { class: "want" }, "I want ", html("select", { change: act(setTarget) }, options)), ...said);
  }

  show(view, html("div", {}, audit, curve), html("div", {}, promise, precision, report.warnings.map((text) => hint(text))));
  show(curve, html("h3", {}, "Do more answers help?"), html("progress"));
  await refresh();
  const { points, is_rising: isRising, least_answers: least } = await get("curve");
  show(
    curve,
    html("h3", {}, "Do more answers help?"),
    points.length
      ? [html("p", { class: "outcome" }, isRising ? "Yes: the model is still getting better." : "Little: the latest answers gained under two points."), curveChart(points), hint("How well it predicts answers that it was not shown (F1). The questions are the hard cases, so the level is lower than in the text: read the slope.")]
      : hint(`The curve appears after ${least} answers in Teach.`),
  );
}
