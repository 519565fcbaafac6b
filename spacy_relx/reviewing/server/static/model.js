// Waits for the final model, which the Trust and Take away views need.

import { hint, percent, show } from "./parts.js";
import { get, status } from "./session.js";

const POLL_MILLISECONDS = 400;
const TRAINING = ["Training on all your answers", "It also learns from the text that you have not seen, and then reads every pair."];
const READING = ["The draft is not finished", "This needs all of the text. Meanwhile you can answer questions under Teach."];

// Explains why a threshold is applied that the present audit does not support.
export const keptReason = ({ target, kept }) =>
  `The threshold ${kept.threshold} ${kept.is_confirmed ? "was confirmed" : "seemed right"} for ` +
  `${percent(target)} earlier, and still applies. The model or the audit has changed since: ` +
  "audit more to confirm it for the present predictions.";

// Returns the report on the model, or nothing if training failed or the user has left the view.
export async function trainedReport(view) {
  const say = (title, ...more) =>
    show(view, html("section", { class: "card wide" }, html("h2", {}, title), ...more));
  try {
    for (let turn = 0; view.isConnected; turn++) {
      const report = await get("trust", { wait: false });
      if (!report.is_training) return report;
      if (turn === 1)
        say(...(status.draft?.is_in_use ? READING : TRAINING).map((text, rank) => (rank ? hint(text) : text)), html("progress"));
      await new Promise((resolve) => setTimeout(resolve, POLL_MILLISECONDS));
    }
  } catch (error) {
    say("There is no model yet", hint(error.message), html("a", { href: "#teach" }, "Go to Teach"));
  }
}
