// Builds the elements and event handlers that several views share.

import { showError, status } from "./session.js";

const MODALITY_WORDS = { negated: "denied", uncertain: "possible or planned", former: "past" };
const N_LISTED_TYPES = 8;
let isBusy = false;

export const percent = (share) => `${Math.round(100 * share)}%`;
// An interval is never shown narrower than it is.
export const range = ({ low, high }) => `${Math.floor(100 * low)}–${Math.ceil(100 * high)}%`;
// spaCy's names for types say little to someone who knows the subject and no NLP.
export const typeWord = (type) => (Object.hasOwn(status.type_words, type) ? status.type_words[type] : type || "name");
export const typeList = () => Object.keys(status.types).filter(Boolean).slice(0, N_LISTED_TYPES).map(typeWord).join(", ");
export const modalityWord = (card) => MODALITY_WORDS[card.modality];
export const detailsOf = (card) => Object.entries(card.qualifiers).map(([role, text]) => (role === text ? role : `${role}: ${text}`));
export const showErrors = (promise) => promise.catch(showError);
export const show = (parent, ...children) => parent.replaceChildren(...children.flat(2).filter(Boolean));
export const hint = (...content) => html("p", { class: "hint" }, ...content);
export const isSymmetric = (name) => status.relations.some((each) => each.name === name && each.symmetric);

// Turns "[ORG|head] bought [ORG|tail]." into "[organization] bought [organization]."
export function inPlainWords(sentence) {
  const isInOrder = sentence.indexOf("|head]") < sentence.indexOf("|tail]");
  return sentence.replaceAll(/\[([^\]|]*)\|([^\]]*)\]/g, (_, types, role) => {
    const isImplied = isInOrder && (role === "head" || role === "tail");
    return `[${types.split(",").map(typeWord).join(", ")}${isImplied ? "" : `|${role}`}]`;
  });
}

// Returns the relation that the server takes this name for, if there is one.
export function relationNamed(name) {
  const plain = (text) => text.trim().replaceAll(/\s+/g, " ").toLowerCase();
  return status.relations.find((each) => plain(each.name) === plain(name));
}

export const option = (value, text, isChosen) =>
  html("option", { value, selected: isChosen ? "" : null }, text);

export function go(route) {
  if (location.hash !== route) history.pushState(null, "", route);
  // The view changes at once, so that no further key reaches the one that is being left.
  dispatchEvent(new HashChangeEvent("hashchange"));
}

// Puts a route in the address bar without going there, so that a reload or an undo comes back to it.
export const remember = (view, route) => view.isConnected && history.replaceState(null, "", route);

// Wraps an action as an event handler that shows its errors. Only one handler that `waits` runs at a
// time, so a second key never answers a question that is not on the screen yet.
export const handler =
  (action, { waits = true } = {}) =>
  async (...given) => {
    if (waits && isBusy) return;
    if (waits) isBusy = document.body.ariaBusy = true;
    try {
      await action(...given);
    } catch (error) {
      showError(error);
    } finally {
      if (waits) isBusy = document.body.ariaBusy = false;
    }
  };

export function button(text, key, action, attributes = {}) {
  return html(
    "button",
    { type: "button", "data-key": key, click: handler(action), ...attributes },
    html("span", {}, text),
    key && html("kbd", {}, key.toUpperCase()),
  );
}

// Returns a card's sentence with its arguments marked, and swapped if `forward` is not the card's own.
function sentence(card, forward = card.forward) {
  const swapped = { head: "tail", tail: "head" };
  return card.pieces.map(([text, role]) =>
    role ? html("mark", { class: forward === card.forward ? role : swapped[role] }, text) : text,
  );
}

export function passage(card, action, forward = card.forward) {
  const source = html("footer", {}, html("cite", {}, card.document), action);
  return html("blockquote", {}, html("p", { dir: "auto" }, sentence(card, forward)), source);
}

// Returns a passage with a button that opens its question. Answering that comes back here.
export function answerable(card) {
  const { answer, pair } = card;
  const attributes = { class: answer ? "name" : "quiet", click: () => go(`#teach/${pair}/explore`) };
  const action = html("button", attributes, answer ? (answer.label ?? "unrelated") : "Answer");
  return passage(card, action, answer?.label ? answer.forward : card.forward);
}

// Returns the mentions of a pair, the head first.
export const inOrder = (card, forward) => (forward ? card.mentions : card.mentions.toReversed());

// Returns a note that a denied or past relation still counts. Without it, people would reject those.
export function modalityHint(card) {
  const modality = MODALITY_WORDS[card.modality];
  return modality && hint(`It still counts if it is ${modality}: the fact is marked as such.`);
}

// Returns the pair in its context, and under it an arrow with the label from the head to the tail.
export function claim(card, label, forward) {
  const [head, tail] = inOrder(card, forward);
  const argument = (mention, role) =>
    html(
      "div",
      { class: "argument" },
      html("mark", { class: role, dir: "auto" }, mention.entity ?? mention.text),
      html("small", {}, typeWord(mention.label)),
    );
  const modality = MODALITY_WORDS[card.modality];
  const details = label === card.guess ? detailsOf(card) : [];
  const link = html(
    "div",
    { class: `link ${isSymmetric(label) ? "both" : ""}` },
    html("b", {}, label ?? "?"),
    html("small", {}, label && modality),
  );
  return [
    html("cite", {}, card.document),
    html(
      "p",
      { class: "sentence", dir: "auto" },
      html("span", { class: "before" }, card.before),
      sentence(card, forward),
    ),
    html("div", { class: "claim" }, argument(head, "head"), link, argument(tail, "tail")),
    details.length > 0 && html("p", { class: "details" }, details.join(" · ")),
  ];
}

export const field = (text, input, help) =>
  html("label", { class: "field" }, html("span", {}, text), input, help && html("small", {}, help));

export function checkbox(text, name, isChecked) {
  return html(
    "label",
    { class: "tick" },
    html("input", { type: "checkbox", name, checked: isChecked ? "" : null }),
    html("span", {}, text),
  );
}

// Returns a field for a type: one of the pipeline's, or a new one.
export function typeInput(name, type) {
  const words = new Set([...Object.keys(status.types), ...Object.keys(status.type_words)].filter(Boolean).map(typeWord));
  const options = [...words].map((value) => html("option", { value }));
  const attributes = { name, value: type && typeWord(type), list: `${name}-types`, required: "", autocomplete: "off", maxlength: 80 };
  return [html("input", attributes), html("datalist", { id: `${name}-types` }, options)];
}

export function relationInput(value = "") {
  const options = status.relations.map((each) => html("option", { value: each.name }));
  const input = html("input", {
    name: "name",
    value,
    list: "names",
    required: "",
    autofocus: "",
    autocomplete: "off",
    maxlength: 80,
  });
  return field(
    "Name of the relation",
    [input, html("datalist", { id: "names" }, options)],
    "It reads from the blue name to the yellow one, as in works_for.",
  );
}

// Opens a form in a dialog. `submit` gets its values, and the `value` of the button that was pressed.
export function openDialog(title, content, buttons, submit) {
  const problem = html("p", { class: "problem", role: "alert" });
  let isSending = false;
  async function send(event) {
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    try {
      await submit(Object.fromEntries(new FormData(form)), event.submitter.value);
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
    } finally {
      isSending = false;
    }
  }
  const choices = Object.entries(buttons).map(([value, text], rank) =>
    html("button", { value, class: rank ? "" : "primary" }, text),
  );
  const cancel = html("button", { type: "button", class: "quiet", click: () => dialog.close() }, "Cancel");
  const form = html(
    "form",
    { submit: send },
    html("h2", {}, title),
    content,
    problem,
    html("div", { class: "actions" }, choices, cancel),
  );
  const dialog = html("dialog", { "aria-label": title, close: () => dialog.remove() }, form);
  document.body.append(dialog);
  dialog.showModal();
  form.querySelector("input[autofocus], input[list]")?.select();
  return form;
}
