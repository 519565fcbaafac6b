// Shows the list of the user's relations, and the forms that add or change one.

import { mergeRelations } from "./merging.js";
import {
  button,
  checkbox,
  field,
  go,
  hint,
  inPlainWords,
  openDialog,
  passage,
  relationInput,
  relationNamed,
  show,
  typeList,
} from "./parts.js";
import { change, post, status } from "./session.js";

const PAUSE_MILLISECONDS = 500;

export function relationList(onChange) {
  const chip = (relation) =>
    html(
      "button",
      { class: "chip", title: relation.description || "Change it", click: () => editRelation(relation, onChange) },
      relation.name,
      relation.n_answers > 0 && html("small", {}, counted(relation.n_answers, "answer")),
    );
  return [
    html("h3", {}, "Your relations"),
    status.relations.length
      ? html("div", { class: "chips" }, status.relations.map(chip))
      : hint("None yet. Name a cluster below that says something you care about, or start one:"),
    html(
      "div",
      { class: "actions" },
      button("Describe one", "a", status.draft ? () => go("#draft") : describe),
      button("Write a rule", "b", writeRule),
    ),
  ];
}

const descriptionField = (relation) =>
  field(
    "What it means",
    html("input", {
      name: "description",
      value: relation?.description,
      autocomplete: "off",
      placeholder: "A company buys or takes over another",
    }),
    "Use words that the text would use. Pairs that fit them are asked first.",
  );

const sentenceField = ({ sentence }) =>
  field(
    "Its sentence",
    html("input", { name: "sentence", value: inPlainWords(sentence), required: "", autocomplete: "off" }),
    `Use words that the text would use. Your answers stay. Types: ${typeList()}.`,
  );

const details = (relation) => [
  relation?.sentence ? sentenceField(relation) : descriptionField(relation),
  checkbox("It holds both ways, like married_to", "symmetric", relation?.symmetric),
];

function describe() {
  openDialog(
    "Describe a relation",
    [relationInput(), ...details()],
    { save: "Find examples" },
    async ({ name, description, symmetric }) => {
      await change("relations", { name, description, symmetric: Boolean(symmetric) }, `Added ${name}.`);
      go(`#ask/${encodeURIComponent(relationNamed(name).name)}/first`);
    },
  );
}

export function editRelation(relation, onChange) {
  const { name: old, n_answers: count } = relation;
  let joins = false;

  async function save({ name, description = relation.description, sentence, symmetric }) {
    const reworded = sentence && sentence !== inPlainWords(relation.sentence) && { sentence };
    if (reworded || description !== relation.description || Boolean(symmetric) !== relation.symmetric) {
      const body = { name: old, description, ...reworded, symmetric: Boolean(symmetric), version: relation.version };
      await change("relations", body, `Changed ${old}.`, { joins });
      // The new name may yet be refused, and the form sent again.
      relation = status.relations.find((each) => each.name === old);
      joins = true;
    }
    const target = relationNamed(name)?.name ?? old;
    if (target !== old) await mergeRelations(relation, target, { joins, onChange });
    else if (name !== old)
      await change("relations/rename", { old, new: name }, `Renamed ${old} to ${name}.`, { joins });
  }

  const buttons = {
    save: "Save",
    ask: "Ask me about it",
    remove: count ? `Remove it, with ${counted(count, "answer")}` : "Remove it",
  };
  openDialog(`Change ${old}`, [relationInput(old), ...details(relation)], buttons, async (values, pressed) => {
    if (pressed === "ask") return go(`#ask/${encodeURIComponent(old)}`);
    await (pressed === "save" ? save(values) : change("relations/remove", { name: old }, `Removed ${old}.`));
    await onChange();
  });
}

function writeRule() {
  const preview = html("div", { class: "preview", "aria-live": "polite" });
  let timer;

  async function tryOut(pattern) {
    const shown = await post("rules/try", { pattern }).then(
      ({ total, hits }) => [
        hint(`It matches ${counted(total, "pair")}.`),
        ...hits.map((card) => passage(card)),
      ],
      (error) => [hint(error.message)],
    );
    if (input.value === pattern) show(preview, shown);
  }
  function soon() {
    clearTimeout(timer);
    if (input.value.trim()) timer = setTimeout(() => tryOut(input.value), PAUSE_MILLISECONDS);
    else show(preview);
  }

  const input = html("input", {
    name: "pattern",
    required: "",
    autocomplete: "off",
    placeholder: "[organization] (bought|acquired) [organization]",
    input: soon,
  });
  const help =
    "Two names in brackets, and the words that link them. Other tenses and the passive match too. " +
    `Types: ${typeList()}, or [*] for any.`;
  openDialog(
    "Write a rule",
    [relationInput(), field("Pattern", input, help), preview],
    { save: "Teach its matches" },
    async (values) => {
      const { id } = await change("rules", values, `Added the rule for ${values.name}.`);
      go(`#explore/${id}`);
    },
  );
}
