// Shows one cluster: its phrases, its examples, and the buttons that edit it.

import {
  answerable,
  button,
  checkbox,
  handler,
  hint,
  openDialog,
  passage,
  relationInput,
  relationNamed,
  show,
  typeWord,
} from "./parts.js";
import { get } from "./session.js";

// Returns a phrase with the cluster's types in place of X and Y, as in "person joined organization".
export function typedPhrase(cluster, phrase = cluster.phrases[0]) {
  const slot = (role, type) => html("mark", { class: `type ${role}` }, typeWord(type));
  const [head, tail] = cluster.types;
  return phrase
    .split(/\b([XY])\b/)
    .map((part) => (part === "X" ? slot("head", head) : part === "Y" ? slot("tail", tail) : part));
}

export const quoted = (cluster) => `“${html("span", {}, typedPhrase(cluster)).textContent}”`;

// Returns a cluster's `content` at once, so that a quick key never reaches the cluster that was open
// before, and a promise that is `loading` its examples.
// `edit(action, body, message, movesOn)` changes the cluster, and `merging` is the button that merges it.
// `isAlone` says that no other cluster has its name.
export function clusterDetail(cluster, edit, merging, isAlone) {
  const { id, name, is_discarded: isDiscarded } = cluster;
  const [chips, examples] = [html("div", { class: "chips" }), html("div")];
  const caution = html("p", { class: "caution" });
  let chosen,
    cards = [];

  async function choose(phrase) {
    chosen = phrase;
    show(chips, cluster.phrases.map(chip));
    const found = await get(`clusters/${id}`, phrase ? { phrase } : {});
    if (found.is_backward) show(caution, `It runs the other way than your other examples of ${name}. Flip it?`);
    if (chosen === phrase) show(examples, (cards = found.examples).map(answerable));
  }
  function chip(phrase, rank) {
    const click = handler(() => choose(phrase === chosen ? null : phrase));
    const count = html("small", {}, `${cluster.phrase_counts[rank]}`);
    return html(
      "button",
      { class: "chip", "aria-pressed": phrase === chosen, click },
      typedPhrase(cluster, phrase),
      count,
    );
  }
  const flip = () => edit("flip", {}, "Flipped the direction.");
  const discard = () =>
    edit(
      "discard",
      { is_discarded: !isDiscarded },
      `${isDiscarded ? "Restored" : "Discarded"} ${quoted(cluster)}.`,
      !isDiscarded,
    );

  const actions = [
    button(name ? "Rename" : "Name it", "n", () => askName(cluster, cards[0], edit, isAlone), { class: "primary" }),
    button("Flip", "f", flip, { title: "Swap the blue and the yellow name" }),
    button("Split", "s", () => askSplit(cluster, chosen, edit), {
      disabled: cluster.phrases.length < 2 ? "" : null,
    }),
    merging,
    button(isDiscarded ? "Restore" : "Discard", "d", discard),
  ];
  const content = [
    html("h2", {}, name ?? typedPhrase(cluster)),
    summary(cluster),
    caution,
    html("div", { class: "actions" }, actions),
    chips,
    examples,
  ];
  return { content, loading: choose(null) };
}

function summary({ size, types, rule, name, n_absent: absent, is_discarded: isDiscarded }) {
  const parts = [
    counted(size, "pair"),
    types.map(typeWord).join(" → "),
    rule && `from the rule ${rule}`,
    absent > 0 && `${absent} more no longer in the text`,
    name && (isDiscarded ? "discarded, so the model does not learn from it" : "the model learns from its examples"),
  ];
  return hint(parts.filter(Boolean).join(" · "));
}

// The cluster stays open afterwards, so that the next key, such as F, is about the same one.
function askName(cluster, example, edit, isAlone) {
  const { name: old } = cluster;
  const isWhole = isAlone && !cluster.is_discarded;
  const content = [
    example ? passage(example) : html("p", {}, typedPhrase(cluster)),
    relationInput(old ?? ""),
    old &&
      hint(
        isWhole
          ? `A new name renames ${old} in all your answers. Another relation’s name moves only this cluster and its answers.`
          : `This moves only this cluster and its answers. To rename all of ${old}, click it under Your relations.`,
      ),
  ];
  const buttons = { save: "Name it", ...(old && { remove: "Take the name away" }) };
  openDialog("What do these pairs say?", content, buttons, ({ name }, pressed) => {
    if (pressed !== "save") return edit("name", {}, "Took the name away.");
    const isRenamed = old && isWhole && !relationNamed(name);
    return edit("name", { name }, isRenamed ? `Renamed ${old} to ${name}.` : `Named ${quoted(cluster)} ${name}.`);
  });
}

function askSplit(cluster, chosen, edit) {
  const content = [
    hint("Tick the phrases that belong elsewhere. With none ticked, it is split where it differs most."),
    ...cluster.phrases.map((phrase, rank) => checkbox(typedPhrase(cluster, phrase), rank, phrase === chosen)),
  ];
  openDialog("Split this cluster", content, { save: "Split" }, (values) => {
    const phrases = Object.keys(values).map((rank) => cluster.phrases[rank]);
    return edit("split", { phrases }, "Split the cluster.");
  });
}
