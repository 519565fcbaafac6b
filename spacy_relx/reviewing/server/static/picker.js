// Shows a document in which any words can be picked, by mouse or keyboard: as a name, or two as a fact.

import { button, checkbox, field, hint, openDialog, relationInput, showErrors, typeInput } from "./parts.js";
import { change, get } from "./session.js";

// Returns the `text` of a document and the `actions` under it. A token is [text, start, end, space].
// `saveFact(body, message)` stores a fact, and `reload` draws the document again after any change.
// With `bounds`, only those characters are to be read, and what follows them is left out.
export function picker(page, { bounds, saveFact, reload }) {
  const tokens = page.tokens.filter(([, start]) => !bounds || start < bounds[1]);
  const indexAt = new Map(tokens.flatMap(([, start, end], at) => [[`s${start}`, at], [`e${end}`, at]]));
  const runOf = ({ start, end }) => [indexAt.get(`s${start}`), indexAt.get(`e${end}`)];
  const words = tokens.map(([text, start], at) =>
    html("span", { "data-at": at, class: bounds && start < bounds[0] ? "before" : null }, text),
  );
  const spaces = tokens.map((token) => html("span", {}, token[3]));
  const mentionAt = [];
  let cursor = [0, 0],
    anchor,
    head;

  function paint([first, last], name, isOn = true) {
    for (let at = first; at <= last; at++)
      for (const part of at < last ? [words[at], spaces[at]] : [words[at]]) part.classList.toggle(name, isOn);
  }
  function moveTo(run) {
    paint(cursor, "cursor", false);
    paint((cursor = run), "cursor");
    words[run[0]].scrollIntoView({ block: "nearest" });
  }
  const around = (at) => (mentionAt[at] ? runOf(mentionAt[at]) : [at, at]);
  function step(at, by) {
    while (tokens[at + by] && !tokens[at + by][0].trim()) at += by;
    return tokens[at + by] ? at + by : undefined;
  }
  function selection([first, last]) {
    const [start, end] = [tokens[first][1], tokens[last][2]];
    const text = tokens.slice(first, last + 1).map(([word, , , space]) => word + space).join("").trim();
    const mention = page.mentions.find((each) => each.start === start && each.end === end);
    return { bounds: [start, end], text, mention };
  }
  function clear() {
    if (head) paint(head, "picked", false);
    head = undefined;
  }
  function pick() {
    if (!head) return paint((head = cursor), "picked");
    const [one, other] = [head, cursor].map(selection);
    clear();
    if (`${one.bounds}` !== `${other.bounds}`) askFact(one, other, saveFact, reload);
  }

  function keydown(event) {
    const by = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (event.key === "Enter") pick();
    else if (event.key === "Escape") clear();
    else if (!by) return;
    else if (event.shiftKey) moveTo([cursor[0], Math.max(step(cursor[1], by) ?? cursor[1], cursor[0])]);
    else {
      // Up and down go from name to name.
      const isFar = event.key === "ArrowUp" || event.key === "ArrowDown";
      let at = step(cursor[by > 0 ? 1 : 0], by);
      while (isFar && at !== undefined && !mentionAt[at]) at = step(at, by);
      if (at !== undefined) moveTo(around(at));
    }
    event.preventDefault();
    event.stopPropagation();
  }
  const pointedAt = ({ target }) => (target.dataset.at && target.textContent.trim() ? Number(target.dataset.at) : undefined);
  function pointerdown(event) {
    if ((anchor = pointedAt(event)) !== undefined) moveTo(around(anchor));
  }
  function pointerover(event) {
    const at = pointedAt(event);
    if (event.buttons && anchor !== undefined && at !== undefined) moveTo([Math.min(anchor, at), Math.max(anchor, at)]);
  }
  function pointerup() {
    if (anchor !== undefined) pick();
    anchor = undefined;
  }

  const isShown = (mention) => runOf(mention).every((at) => at !== undefined);
  for (const mention of page.mentions.filter(isShown)) {
    const [first, last] = runOf(mention);
    for (let at = first; at <= last; at++) mentionAt[at] ??= mention;
    paint([first, last], "mention");
  }
  function highlight(fact, name, isOn) {
    for (const role of ["head", "tail"]) if (isShown(fact[role])) paint(runOf(fact[role]), `${name}-${role}`, isOn);
  }
  for (const fact of page.facts) if (fact.label && fact.state !== "wrong") highlight(fact, "found", true);

  const text = html(
    "div",
    { class: "text", tabindex: 0, role: "group", "aria-label": "The text", dir: "auto", keydown, pointerdown, pointerover, pointerup },
  );
  words.forEach((word, at) => text.append(word, spaces[at]));
  function focus(start = bounds?.[0] ?? 0) {
    text.focus({ preventScroll: true });
    if (!tokens.length) return;
    if (bounds) words.at(-1).scrollIntoView({ block: "nearest" });
    moveTo(around(Math.max(tokens.findIndex((token) => token[1] >= start && token[0].trim()), 0)));
  }
  const mark = () => askName(page.document, selection(head ?? cursor), reload);
  const help = hint(
    "Click two names to make a fact, or drag over any words. Or move with the arrow keys, widen with Shift, and pick with Enter.",
  );
  return { text, help, focus, highlight, marking: button("Mark or fix a name", "m", mark) };
}

function askFact(one, other, saveFact, reload) {
  const title = [html("mark", { class: "head" }, one.text), " → ", html("mark", { class: "tail" }, other.text)];
  const typeField = ({ text, mention }, name) => !mention && field(`What is “${text}”?`, typeInput(name));
  const content = [html("p", { dir: "auto" }, title), relationInput(), typeField(one, "one"), typeField(other, "other")];
  const buttons = { save: "Add the fact", flip: "Add it the other way round" };
  openDialog("What does the text say of these two?", content, buttons, async (values, pressed) => {
    const sides = [{ ...one, type: values.one }, { ...other, type: values.other }];
    const [head, tail] = pressed === "flip" ? sides.toReversed() : sides;
    const body = { head: head.bounds, tail: tail.bounds, label: values.name, types: [head.type ?? null, tail.type ?? null] };
    await saveFact(body, `${head.text} → ${values.name} → ${tail.text}`);
    showErrors(reload(other.bounds[0]));
  });
}

// Returns a box that makes a fix apply in all documents, and says to how many places.
export function everywhereBox() {
  const label = html("span", {}, "Do the same in all documents");
  let latest = 0;
  async function count(document, [start, end]) {
    const own = ++latest;
    const { n_mentions: places, n_documents: documents } = await get(`documents/${document}/places`, { start, end });
    if (own === latest)
      label.textContent = `Do the same wherever these words stand: ${counted(places, "place")} in ${counted(documents, "document")}. The pipeline learns it too.`;
  }
  return { box: checkbox(label, "everywhere", true), count };
}

export const inPlaces = ({ n_mentions: count }) => (count > 1 ? ` in ${counted(count, "place")}` : "");

async function askName(document, { bounds, text, mention }, reload) {
  const { box, count } = everywhereBox();
  await count(document, bounds);
  const content = [html("p", { dir: "auto" }, html("mark", { class: "head" }, text)), field("Its type", typeInput("label", mention?.label)), box];
  const buttons = { save: "Save", ...(mention && { remove: "It is not a name" }) };
  openDialog(mention ? "Fix a name" : "Mark a name", content, buttons, async ({ label, everywhere }, pressed) => {
    const body = { bounds, everywhere: Boolean(everywhere), label: pressed === "save" ? label : null };
    const verb = pressed === "save" ? "Marked" : "Removed";
    await change(`documents/${document}/mentions`, body, (done) => `${verb} “${text}”${inPlaces(done)}.`);
    showErrors(reload(bounds[0]));
  });
}

// Returns a fact as a line of a list. Pointing at it shows where it stands in the text.
export function factLine(fact, { highlight }, ...more) {
  const [on, off] = [true, false].map((isOn) => () => highlight(fact, "shown", isOn));
  const name = (role) => html("mark", { class: role, dir: "auto" }, fact[role].entity ?? fact[role].text);
  return html(
    "li",
    { class: fact.state, pointerenter: on, pointerleave: off, focusin: on, focusout: off },
    html("span", {}, name("head"), ` ${fact.label ?? "is unrelated to"} `, name("tail")),
    more,
  );
}
