// Teach: one pair at a time, with the model's guess and its reason.

import { fixMention } from "./mention.js";
import {
  ask,
  button,
  claim,
  go,
  hint,
  inOrder,
  modalityHint,
  passage,
  percent,
  relationInput,
  remember,
  show,
} from "./parts.js";
import { change, get, orReload, status, tab } from "./session.js";

const N_KEYS = 9;
// Below this score, the page does not urge the user to accept.
const LONG_SHOT = 0.25;
const WHY = {
  typical: "This pair is typical of the text.",
  doubtful: "The model is unsure of this pair, so your answer teaches it most.",
  unfamiliar: "This pair is unlike all that you have answered.",
  described: "Its words fit your description.",
  outdated: "You rejected this pair before you had this relation, and it is like its examples.",
};

// With `back`, the pair was picked in Explore, and the answer leads there again.
export async function teach(view, wanted, back) {
  const routeTo = (pair) => ["#teach", pair, back].filter(Boolean).join("/");

  async function next(pair) {
    if (!pair && back) return view.isConnected && go("#explore");
    const question = await (pair ? orReload(get(`pairs/${pair}`), next) : get("question", { tab }));
    remember(view, routeTo(pair));
    if (question) draw(question, false);
    else
      show(
        view,
        html(
          "section",
          { class: "card wide" },
          html("h2", {}, "Every pair is answered"),
          hint("Go on to Trust, or take the results away."),
        ),
      );
  }

  function draw(question, isFlipped) {
    const { pair, version } = question;
    const route = routeTo(pair);
    const guess = question.answer?.label ?? question.guess;
    const forwardFor = (label) => usualDirection(question, label) !== isFlipped;
    const names = (label) => inOrder(question, forwardFor(label)).map((each) => each.entity ?? each.text);

    // A pair that the user picked is shown again, with the other tab's answer.
    const reload = () => next(back && pair);

    async function settle(action, body, message) {
      await orReload(change(`pairs/${pair}/${action}`, body, message, { route }), reload);
      await next();
    }
    // `shownAs` is the label whose direction is on the screen.
    function answer(label, shownAs = label) {
      const [head, tail] = names(shownAs);
      const message = label ? `${head} → ${label} → ${tail}` : `${head} and ${tail}: unrelated`;
      return settle("answer", { label, forward: forwardFor(shownAs), version }, message);
    }
    const actions = {
      answer,
      name: () =>
        ask(names(guess).join(" → … → "), [relationInput()], { save: "Save the answer" }, ({ name }) =>
          answer(name, guess),
        ),
      flip: () => draw(question, !isFlipped),
      skip: () => settle("skip", {}, "Skipped. It stays unknown."),
      fix: () => fixMention(question, route, next),
    };
    const card = [
      claim(question, guess, forwardFor(guess)),
      buttons(guess, isLongShot(question), actions),
      guess && modalityHint(question),
      earlier(question),
    ];
    show(
      view,
      html("section", { class: "card question", "data-pair": pair }, card),
      choices(guess, names, actions),
      reason(question),
    );
  }

  await next(wanted);
}

function usualDirection({ answer, directions, forward }, label) {
  if (label && label === answer?.label) return answer.forward;
  return Object.hasOwn(directions, label) ? directions[label] : forward;
}

const isLongShot = ({ answer, score }) => !answer?.label && score !== null && score < LONG_SHOT;

// Each keeps its place from one question to the next, and the likeliest stands out.
function buttons(guess, isUnlikely, { answer, name, flip, skip, fix }) {
  const primary = { class: "primary" };
  const yes = !guess ? { disabled: "" } : isUnlikely ? {} : primary;
  const verdicts = status.relations.length
    ? [
        button("Yes, it says so", "a", () => answer(guess), yes),
        button("None of my relations", "x", () => answer(null), guess ? {} : primary),
      ]
    : [
        button("Name the relation", "n", name, primary),
        button("Nothing I care about", "x", () => answer(null)),
      ];
  return html(
    "div",
    { class: "actions" },
    verdicts,
    button("Flip", "f", flip, { title: "Swap the blue and the yellow name" }),
    button("Skip", "s", skip),
    button("Fix a name", "m", fix),
  );
}

const earlier = ({ answer }) =>
  answer && hint(`You answered ${answer.label ?? "that they are unrelated"}. A new answer replaces that.`);

function choices(guess, names, actions) {
  if (!status.relations.length)
    return html(
      "aside",
      {},
      html("h3", {}, "Your relations"),
      hint("None yet. Each that you name gets a key here."),
    );
  const choice = ({ name, n_answers: count }, rank) => {
    const [head, tail] = names(name).map((each) => html("span", {}, each));
    const text = [html("b", {}, name), html("small", {}, head, " → ", tail)];
    const key = rank < N_KEYS ? `${rank + 1}` : null;
    return button(text, key, () => actions.answer(name), { title: counted(count, "answer") });
  };
  const all = [...status.relations.map(choice), button("A new relation", "n", actions.name)];
  const unused = `${counted(status.n_unused, "answer")} cannot be used, since the names no longer make a pair.`;
  return html(
    "aside",
    {},
    html("h3", {}, guess ? "Or it says" : "Or it does say"),
    html(
      "ol",
      { class: "choices" },
      all.map((each) => html("li", {}, each)),
    ),
    status.n_unused > 0 && hint(unused),
  );
}

function reason({ guess, score, why, like }) {
  const example = (card, rank) => [
    hint(
      rank ? "It is also like this " : "It is like this ",
      card.is_answer ? "answer of yours: " : "example of ",
      html("b", {}, card.label ?? "unrelated"),
    ),
    passage(card),
  ];
  const hasModel = score !== null;
  const only = score < LONG_SHOT ? "but only " : "";
  const sentences = [
    hasModel && guess && `${guess} is the likeliest of your relations, ${only}at ${percent(score)}.`,
    hasModel && !guess && "None of your relations seems to fit.",
    WHY[why],
    !guess && "If it states something that you want to collect, give that a name.",
  ];
  return html(
    "section",
    { class: "reason" },
    html("h3", {}, guess ? "Why this guess" : "Why this pair"),
    html("p", {}, sentences.filter(Boolean).join(" ")),
    like.map(example),
  );
}
