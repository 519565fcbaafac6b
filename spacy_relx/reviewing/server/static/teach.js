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
import { editRelation } from "./relations.js";
import { change, get, orReload, status, tab } from "./session.js";

const N_KEYS = 9;
const RETRY_MILLISECONDS = 1000;
// Below this score, the page does not urge the user to accept.
const UNLIKELY_SCORE = 0.25;
const WHY = {
  typical: "This pair is typical of the text.",
  doubtful: "The model is unsure of this pair, so it learns most from your answer.",
  unfamiliar: "This pair is unlike all that you have answered.",
  described: "Its words fit your description.",
  alike: "It is like your examples of this relation.",
  outdated: "You rejected this pair before you had this relation, and it is like its examples.",
};

// Asks only about one relation. With `isFirst`, it only sees whether anything fits a new one.
export async function ask(view, name, isFirst) {
  const about = decodeURIComponent(name);
  if (isFirst && (await nextQuestion(view, about))) return view.isConnected && go("#teach");
  await teach(view, undefined, undefined, about);
}

// Returns the best question, or null if there is none. If none has been found yet, it says so and tries again.
async function nextQuestion(view, about) {
  const question = await get("question", { tab, wait: false, ...(about && { about }) });
  if (!question?.is_searching) return question;
  const note = [html("h2", {}, "Looking for something worth asking"), html("progress")];
  show(view, html("section", { class: "card wide" }, note));
  setTimeout(() => view.isConnected && go(location.hash), RETRY_MILLISECONDS);
}

function noQuestion(about) {
  const relation = status.relations.find((each) => each.name === about);
  const isNew = relation && !relation.n_answers;
  const title = !about ? "Nothing is left to ask" : isNew ? `Nothing in the text seems to fit ${about}` : `Nothing more seems to be ${about}`;
  return html(
    "section",
    { class: "card wide" },
    html("h2", {}, title),
    hint(about ? "Try the words that the text would use, or mark an example under Read." : "Go on to Trust, or take the results away."),
    about &&
      html(
        "div",
        { class: "actions" },
        button("Put it in other words", "n", () => editRelation(relation, () => go("#teach")), { class: "primary" }),
        button("Ask about any relation", "q", () => go("#teach")),
      ),
  );
}

// Asks about the pair `wanted`, or else the best next one, which may have to be `about` a relation.
// With `back`, the pair was picked in another view, and the answer leads there again.
export async function teach(view, wanted, back, about) {
  const routeTo = (pair) =>
    about && !pair ? `#ask/${encodeURIComponent(about)}` : ["#teach", pair, back].filter(Boolean).join("/");

  async function next(pair) {
    if (!pair && back) return view.isConnected && go(`#${back}`);
    remember(view, routeTo(pair));
    const question = await (pair ? orReload(get(`pairs/${pair}`), next) : nextQuestion(view, about));
    if (question) draw(question, false);
    else if (question === null) show(view, noQuestion(about));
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
      alsoDrafted(question),
      earlier(question),
      otherPassages(question, forward),
    ];
    show(
      view,
      html("section", { class: "card question", "data-pair": pair }, card),
      choices(guess, mentions, actions, about),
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

// The answer is about the two entities, so any of these sentences may be the one that says it.
const otherPassages = ({ passages, forward: shown }, forward) =>
  passages.length > 0 &&
  html(
    "div",
    { class: "others" },
    hint("The document also says:"),
    passages.map((card) => passage({ ...card, document: "" }, null, forward === shown ? card.forward : !card.forward)),
  );

const alsoDrafted = ({ also_drafted: labels }) =>
  labels.length > 0 && hint(`The draft also has ${labels.join(" and ")} for these two. If only that is right, choose it.`);

// Returns whether a relation's sentence allows the types of the two names, in either order.
function mayFit({ wording }, [one, other]) {
  const fits = (types, { label }) => !types.length || types.includes(label);
  const allows = (head, tail) => fits(wording.head, head) && fits(wording.tail, tail);
  return !wording || allows(one, other) || allows(other, one);
}

function askAbout() {
  const box = ({ name }, rank) =>
    html("label", { class: "tick" }, html("input", { type: "radio", name: "name", value: name, checked: rank ? null : "" }), name);
  const list = html("div", { class: "preview tall" }, status.relations.map(box));
  openDialog("Ask me about", [list], { save: "Ask" }, ({ name }) => go(`#ask/${encodeURIComponent(name)}`));
}

const earlier = ({ answer }) =>
  answer && hint(`You answered ${answer.label ?? "that they are unrelated"}. A new answer replaces that.`);

// Returns whether the relation's examples have these two types the other way round.
const isBackward = ({ types, symmetric }, [head, tail]) =>
  !symmetric && head.label !== tail.label && types?.[0] === tail.label && types[1] === head.label;

function choices(guess, mentions, actions, about) {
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
  const offered = status.relations.filter((each) => mayFit(each, mentions));
  const other = offered.length < status.relations.length ? "Another relation" : "A new relation";
  const all = [...offered.map(choice), button(other, "n", actions.name)];
  return html(
    "aside",
    {},
    html("h3", {}, guess ? "Or it says" : "Or it does say"),
    html(
      "ol",
      { class: "choices" },
      all.map((each) => html("li", {}, each)),
    ),
    about && hint("Asking only about ", html("b", {}, about), "."),
    html(
      "div",
      { class: "actions" },
      about
        ? button("Ask about any relation", "q", () => go("#teach"), { class: "quiet" })
        : button("Ask me about one relation", "q", askAbout, { class: "quiet" }),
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
  const only = score < UNLIKELY_SCORE ? "only " : "";
  const sentences = [
    hasModel && guess && `The model gives ${guess} ${only}${percent(score)}.`,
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
