// Merging clusters or relations, whose examples must then all run the same way.

import { quoted } from "./cluster.js";
import { ask, hint, passage, show, tick } from "./parts.js";
import { change, get, post } from "./session.js";

// It asks only where the types leave the direction open. `done` gets the request that merges them.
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
    const box = tick(`Flip ${quoted(clusters[rank])}`, id, isFlipped);
    box.addEventListener("change", ({ target }) => draw(target.checked));
    draw(isFlipped);
    return html("div", {}, sample, box);
  }

  if (parts.every((each) => each.is_certain))
    return merge(parts.filter((each) => each.is_flipped).map((each) => each.id));
  const content = [hint("The blue name must play the same part in each of these."), parts.map(choice)];
  ask("Do they run the same way?", content, { save: "Merge" }, (values) =>
    merge(Object.keys(values).map(Number)),
  );
}

export async function mergeRelations(old, heir, { joins, onChange }) {
  const isOpposite = await get("relations/opposite", { one: old.name, other: heir });
  const content = [
    html(
      "p",
      {},
      `There is a relation ${heir} already. Merging gives it the ${counted(old.n_answers, "answer")}, `,
      `the clusters and the verdicts of ${old.name}, which then is gone.`,
    ),
    tick(`Flip them: ${old.name} runs the other way than ${heir}`, "flip", isOpposite),
  ];
  ask(`Merge ${old.name} into ${heir}?`, content, { save: "Merge" }, async ({ flip }) => {
    const body = { old: old.name, new: heir, merge: true, flip: Boolean(flip) };
    await change("relations/rename", body, `Merged ${old.name} into ${heir}.`, { joins });
    await onChange();
  });
}
