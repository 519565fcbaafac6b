// Draws the Teach view: one pair at a time, with the model's guess and its reason.

import { fixMention } from "./mention.js";
import {
  button,
  claim,
  go,
  hint,
  inOrder,
  modalityHint,
  openDialog,
  passage,
  percent,
  relationInput,
  remember,
  show,
} from "./parts.js";
import { change, get, orReload, status, tab } from "./session.js";

const N_KEYS = 9;
// Below this score, the page does not urge the user to accept.
const UNLIKELY_SCORE = 0.25;
const WHY = {
  typical: "This pair is typical of the text.",
  doubtful: "The model is unsure of this pair, so it learns most from your answer.",
  unfamiliar: "This pair is unlike all that you have answered.",
  described: "Its words fit your description.",
  outdated: "You rejected this pair before you had this relation, and it is like its examples.",
};

// Asks about the pair `wanted`, or else the best next one.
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
    // A card has one direction, and whichever key is pressed saves that one.
    const forward = usualDirection(question, guess) !== isFlipped;
    const mentions = inOrder(question, forward);
    const [head, tail] = mentions.map((each) => each.entity ?? each.text);

    // A pair that the user picked is shown again, with the other tab's answer.
    const reload = () => next(back && pair);

    async function settle(action, body, message) {
      await orReload(change(`pairs/${pair}/${action}`, body, message, { route }), reload);
      await next();
    }
    function answer(label) {
      const message = label ? `${head} → ${label} → ${tail}` : `${head} and ${tail}: unrelated`;
      return settle("answer", { label, forward, version }, message);
    }
    const actions = {
      answer,
      name: () =>
        openDialog(`${head} → … → ${tail}`, [relationInput()], { save: "Save the answer" }, ({ name }) => answer(name)),
      flip: () => draw(question, !isFlipped),
      skip: () => settle("skip", {}, "Skipped. It stays unknown."),
      fix: () => fixMention(question, route, next),
    };
    const card = [
      claim(question, guess, forward),
      buttons(guess, isUnlikelyGuess(question), actions),
      guess && modalityHint(question),
      earlier(question),
    ];
    show(
      view,
      html("section", { class: "card question", "data-pair": pair }, card),
      choices(guess, mentions, actions),
      reason(question),
    );
  }

  await next(wanted);
}

function usualDirection({ answer, directions, forward }, label) {
  if (label && label === answer?.label) return answer.forward;
  return Object.hasOwn(directions, label) ? directions[label] : forward;
}

const isUnlikelyGuess = ({ answer, score }) => !answer?.label && score !== null && score < UNLIKELY_SCORE;

// Returns the buttons. Each keeps its place from one question to the next, and the likeliest stands out.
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

// Returns whether the relation's examples have these two types the other way round.
const isBackward = ({ types, symmetric }, [head, tail]) =>
  !symmetric && head.label !== tail.label && types?.[0] === tail.label && types[1] === head.label;

function choices(guess, mentions, actions) {
  if (!status.relations.length)
    return html(
      "aside",
      {},
      html("h3", {}, "Your relations"),
      hint("None yet. Each that you name gets a key here."),
    );
  const choice = (relation) => {
    const { name, key, n_answers: count } = relation;
    const [head, tail] = mentions.map((each) => html("span", {}, each.entity ?? each.text));
    const text = [
      html("b", {}, name),
      html("small", {}, head, " → ", tail),
      isBackward(relation, mentions) && html("em", { class: "caution" }, "Usually the other way: flip first"),
    ].filter(Boolean);
    const press = () => actions.answer(name);
    return button(text, key <= N_KEYS ? `${key}` : null, press, { title: counted(count, "answer") });
  };
  const all = [...status.relations.map(choice), button("A new relation", "n", actions.name)];
  return html(
    "aside",
    {},
    html("h3", {}, guess ? "Or it says" : "Or it does say"),
    html(
      "ol",
      { class: "choices" },
      all.map((each) => html("li", {}, each)),
    ),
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
  const only = score < UNLIKELY_SCORE ? "but only " : "";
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
