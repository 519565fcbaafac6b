// The form that fixes a mention's words or type.

import { ask, field, hint, show, tick, typeWord } from "./parts.js";
import { change, status } from "./session.js";

// `next` gets the pair as it then is, if it still is one.
export function fixMention(question, next) {
  const { tokens, mentions, pair } = question;
  const words = html("p", { class: "words", tabindex: 0, role: "group", "aria-label": "The words of the name", keydown: move });
  const types = Object.keys(status.types).map((type) => html("option", { value: type }, typeWord(type)));
  const type = html("select", { name: "label" }, types);
  let side, first, last;

  function choose(chosen) {
    const { start, end, label } = mentions[(side = chosen)];
    first = tokens.findIndex((token) => token[2] > start);
    last = tokens.findLastIndex((token) => token[1] < end);
    type.value = label;
    draw();
  }
  function draw() {
    show(words, tokens.flatMap(([text], at) => [html(at >= first && at <= last ? "mark" : "span", { class: "head", click: () => stretch(at) }, text), " "]));
  }
  // A word outside is taken in. One inside becomes the nearer edge, or goes if it is that already.
  function stretch(at) {
    if (at < first || at > last) [first, last] = [Math.min(first, at), Math.max(last, at)];
    else if (at - first < last - at) first = at + (at === first);
    else last = Math.max(first, at - (at === last));
    draw();
  }
  function move(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.key === "Enter") form.querySelector(".primary").click();
    if (!step) return;
    if (event.shiftKey) first = Math.min(Math.max(first + step, 0), last);
    else last = Math.max(Math.min(last + step, tokens.length - 1), first);
    draw();
  }

  const option = (mention, at) => html("label", { class: "tick" }, html("input", { type: "radio", name: "side", checked: at ? null : "", change: () => choose(at) }), mention.text);
  const content = [
    html("div", { class: "actions" }, mentions.map(option)),
    words,
    hint("Click a word to take it in or leave it out. The arrow keys move the end, and with Shift the start."),
    field("It is a", type),
    tick("Wherever this name has this type", "everywhere"),
  ];
  const form = ask("Fix a name", content, { save: "Save", remove: "It is not a name" }, async (values, pressed) => {
    const body = { side, everywhere: Boolean(values.everywhere), ...(pressed === "save" && { label: values.label, bounds: [tokens[first][1], tokens[last][2]] }) };
    const done = await change(`pairs/${pair}/mention`, body, `${pressed === "save" ? "Fixed" : "Removed"} “${mentions[side].text}”.`, `#teach/${pair}`);
    await next(done.pair);
  });
  choose(0);
}
