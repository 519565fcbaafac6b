// Teach: one pair at a time, with the model's guess and its reason.

import { fixMention } from "./mention.js";
import { ask, button, claim, hint, passage, percent, relationInput, show } from "./parts.js";
import { change, Conflict, get, status, tab } from "./session.js";

const N_KEYS = 9;
const WHY = {
  typical: "This pair is typical of the text.",
  doubtful: "The model is unsure of this pair, so your answer teaches it most.",
  unfamiliar: "This pair is unlike all that you have answered.",
  described: "Its words fit your description.",
};

export async function teach(view, wanted) {
  async function next(pair) {
    if (pair) draw(await get(`pairs/${pair}`).catch(async (error) => (await next(), Promise.reject(error))));
    else draw(await get("question", { tab }));
    if (view.isConnected) history.replaceState(null, "", "#teach");
  }

  function draw(question, isFlipped = false) {
    if (!question) return show(view, html("section", { class: "card" }, html("h2", {}, "Every pair is answered"), hint("Go on to Trust, or take the results away.")));
    const { pair, version, answer: earlier } = question;
    const guess = earlier?.label ?? question.guess;
    const usual = (label) => (label && label === earlier?.label ? earlier.forward : (Object.hasOwn(question.directions, label) ? question.directions[label] : question.forward));
    const forwardFor = (label) => usual(label) !== isFlipped;
    const names = (label) => (forwardFor(label) ? question.mentions : question.mentions.toReversed()).map((each) => each.entity ?? each.text);

    async function settle(action, body, message) {
      try {
        await change(`pairs/${pair}/${action}`, body, message, `#teach/${pair}`);
      } catch (error) {
        if (error instanceof Conflict) await next();
        throw error;
      }
      await next();
    }
    const answer = (label, forward = forwardFor(label)) => {
      const [head, tail] = (forward ? question.mentions : question.mentions.toReversed()).map((each) => each.text);
      return settle("answer", { label, forward, version }, label ? `${head} → ${label} → ${tail}` : `${head} and ${tail}: unrelated`);
    };
    const nameIt = () => ask(names(guess).join(" → … → "), [relationInput()], { save: "Save the answer" }, ({ name }) => answer(name, forwardFor(guess)));
    const choice = ({ name, n_answers: count }, rank) => {
      const [head, tail] = names(name);
      const text = [html("b", {}, name), html("small", {}, `${head} → ${tail}`)];
      return html("li", {}, button(text, rank < N_KEYS ? `${rank + 1}` : null, () => answer(name), { title: counted(count, "answer") }));
    };

    show(
      view,
      html(
        "section",
        { class: "card question", "data-pair": pair },
        claim(question, guess, forwardFor(guess)),
        earlier && hint(`You answered ${earlier.label ?? "that they are unrelated"}. A new answer replaces that.`),
        html(
          "div",
          { class: "actions" },
          guess ? button("Yes, it says so", "a", () => answer(guess), { class: "primary" }) : button("Name the relation", "n", nameIt, { class: "primary" }),
          button(status.relations.length ? "None of my relations" : "Nothing I care about", "x", () => answer(null)),
          button("Flip", "f", () => draw(question, !isFlipped)),
          button("Skip", "s", () => settle("skip", {}, "Skipped. It stays unknown.")),
          button("Fix a name", "m", () => fixMention(question, next)),
        ),
      ),
      html("aside", {}, html("h3", {}, "Or it says"), html("ol", { class: "choices" }, status.relations.map(choice), html("li", {}, button("A new relation", "n", nameIt))), unused()),
      html("section", { class: "reason" }, reason(question)),
    );
  }

  await next(wanted);
}

function reason({ guess, score, why, like }) {
  const example = (card) => [
    hint(card.label === guess ? "It is most like this " : "But it is also like this ", card.is_answer ? "answer of yours: " : "example of ", html("b", {}, card.label ?? "unrelated")),
    passage(card),
  ];
  const chance = score === null ? "" : guess ? `${guess} is the likeliest of your relations, at ${percent(score)}. ` : "None of your relations seems to fit. ";
  const start = guess ? "" : " If it states something that you want to collect, give that a name.";
  return [html("h3", {}, score !== null ? "Why this guess" : "Why this pair"), html("p", {}, chance, WHY[why], start), ...like.flatMap(example)];
}

const unused = () => status.n_unused > 0 && hint(`${counted(status.n_unused, "answer")} cannot be used, since the names no longer make a pair. They are kept.`);
