// Shows the form that fixes a mention's words or type.

import { field, hint, openDialog, option, show, showErrors, typeWord } from "./parts.js";
import { everywhereBox, inPlaces } from "./picker.js";
import { change, status } from "./session.js";

// Shows the tokens of a mention's passage, for choosing a run by mouse or arrow keys. Each token is
// [text, start, end, passage].
function wordPicker(allTokens, onChange) {
  const words = html("p", {
    class: "words",
    tabindex: 0,
    role: "group",
    "aria-label": "The words of the name",
    keydown: move,
  });
  let tokens, first, last;

  function choose({ start, end }) {
    const passage = allTokens.find((token) => token[2] > start)[3];
    tokens = allTokens.filter((token) => token[3] === passage);
    first = tokens.findIndex((token) => token[2] > start);
    last = tokens.findLastIndex((token) => token[1] < end);
    draw();
  }
  function draw() {
    show(
      words,
      tokens.flatMap(([text], at) => [
        html(at >= first && at <= last ? "mark" : "span", { class: "head", click: () => stretch(at) }, text),
        " ",
      ]),
    );
    onChange([tokens[first][1], tokens[last][2]]);
  }
  // Extends the run to a word outside it. A word inside becomes the nearer edge, and an edge is dropped.
  function stretch(at) {
    if (at < first || at > last) [first, last] = [Math.min(first, at), Math.max(last, at)];
    else if (at - first < last - at) first = at + (at === first);
    else last = Math.max(first, at - (at === last));
    draw();
  }
  function move(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    if (event.shiftKey) first = Math.min(Math.max(first + step, 0), last);
    else last = Math.max(Math.min(last + step, tokens.length - 1), first);
    draw();
  }
  return { words, choose, bounds: () => [tokens[first][1], tokens[last][2]] };
}

// Opens the form. `route` leads back to the question, and `next` gets the pair's new id, if it has one.
export function fixMention({ tokens, mentions, pair }, route, next) {
  const { box, count } = everywhereBox();
  const picker = wordPicker(tokens, (bounds) => showErrors(count(pair.split(".")[0], bounds)));
  const type = html(
    "select",
    { name: "label" },
    Object.keys(status.types).map((each) => option(each, typeWord(each))),
  );
  let side;

  function choose(chosen) {
    side = chosen;
    type.value = mentions[side].label;
    picker.choose(mentions[side]);
  }
  async function save({ label, everywhere }, pressed) {
    const isKept = pressed === "save";
    const body = { side, everywhere: Boolean(everywhere), ...(isKept && { label, bounds: picker.bounds() }) };
    const message = (done) => `${isKept ? "Fixed" : "Removed"} “${mentions[side].text}”${inPlaces(done)}.`;
    const done = await change(`pairs/${pair}/mention`, body, message, { route });
    await next(done.pair);
  }

  const radio = (at) =>
    html("input", { type: "radio", name: "side", checked: at ? null : "", change: () => choose(at) });
  const sides = mentions.map(({ text }, at) => html("label", { class: "tick" }, radio(at), text));
  const content = [
    html("div", { class: "actions" }, sides),
    picker.words,
    hint(
      "Click a word to take it in or leave it out. " +
        "Or Tab to the words: ← → move the end, and with Shift the start.",
    ),
    field("Its type", type),
    box,
  ];
  const form = openDialog("Fix a name", content, { save: "Save", remove: "It is not a name" }, save);
  picker.words.addEventListener(
    "keydown",
    ({ key }) => key === "Enter" && form.querySelector(".primary").click(),
  );
  choose(0);
}
