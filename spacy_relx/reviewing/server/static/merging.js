// Merges clusters or relations, and makes sure that all their examples have the same direction.

import { quoted } from "./cluster.js";
import { checkbox, hint, openDialog, passage, show } from "./parts.js";
import { change, get, post } from "./session.js";

// Merges clusters, asking about the direction only if the types leave it open. `done` gets the request.
export async function mergeClusters(clusters, done) {
  const parts = await post("clusters/compare", { ids: clusters.map((each) => each.id) });

  function merge(flip) {
    const versions = clusters.map((each) => [each.id, each.version]);
    const flipped = clusters.filter((each) => flip.includes(each.id)).map(quoted);
    const note = flipped.length ? `, and flipped ${flipped.join(" and ")} to match` : "";
    return done(change("clusters/merge", { versions, flip }, `Merged ${clusters.length} clusters${note}.`));
  }
  function choice({ id, example, is_flipped: isFlipped }, rank) {
    const sample = html("div");
    const draw = (flips) => show(sample, passage(example, null, example.forward !== flips));
    const box = checkbox(`Flip ${quoted(clusters[rank])}`, id, isFlipped);
    box.addEventListener("change", ({ target }) => draw(target.checked));
    draw(isFlipped);
    return html("div", {}, sample, box);
  }

  if (parts.every((each) => each.is_certain))
    return merge(parts.filter((each) => each.is_flipped).map((each) => each.id));
  const content = [hint("The blue name must play the same part in each of these."), parts.map(choice)];
  openDialog("Do they run the same way?", content, { save: "Merge" }, (values) =>
    merge(Object.keys(values).map(Number)),
  );
}

export async function mergeRelations(old, target, { joins, onChange }) {
  const isOpposite = await get("relations/opposite", { one: old.name, other: target });
  const content = [
    html(
      "p",
      {},
      `There is a relation ${target} already. Merging gives it the ${counted(old.n_answers, "answer")}, `,
      `the clusters and the verdicts of ${old.name}, which then is gone.`,
    ),
    checkbox(`Flip them: ${old.name} runs the other way than ${target}`, "flip", isOpposite),
  ];
  openDialog(`Merge ${old.name} into ${target}?`, content, { save: "Merge" }, async ({ flip }) => {
    const body = { old: old.name, new: target, merge: true, flip: Boolean(flip) };
    await change("relations/rename", body, `Merged ${old.name} into ${target}.`, { joins });
    await onChange();
  });
}
