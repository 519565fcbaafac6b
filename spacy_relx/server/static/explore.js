// Explore: the clusters on the left; one of them, or the hits of a search, on the right.

import { act, ask, button, go, hint, passage, relationInput, show, typeWord } from "./parts.js";
import { relationList } from "./relations.js";
import { searchBox } from "./search.js";
import { change, Conflict, get, status } from "./session.js";

const marked = new Set();
const types = (cluster) => cluster.types.map(typeWord).join(" → ");

// X and Y stand for the two names.
const wording = (phrase) => phrase.split(/\b([XY])\b/).map((part) => (/^[XY]$/.test(part) ? html("mark", { class: part === "X" ? "head" : "tail" }, part) : part));

export async function explore(view, wanted) {
  let clusters, current;
  const list = html("ul", { class: "clusters" });
  const detail = html("section", { class: "card detail" });
  const relations = html("section");

  async function load(id) {
    clusters = await get("clusters");
    for (const each of marked) if (!clusters.some((cluster) => cluster.id === each)) marked.delete(each);
    show(relations, relationList(() => load(current?.id)));
    await open(clusters.find((cluster) => cluster.id === id) ?? clusters[0]);
  }

  async function open(cluster, phrase) {
    current = cluster;
    drawList();
    if (!cluster) return show(detail, html("h2", {}, "No wording recurs often enough to make a cluster"), hint("Search the pairs, describe a relation, or go straight to Teach."));
    if (view.isConnected) history.replaceState(null, "", `#explore/${cluster.id}`);
    const { examples } = await get(`clusters/${cluster.id}`, phrase ? { phrase } : {});
    if (current === cluster) drawDetail(cluster, examples, phrase);
  }

  function drawList() {
    const at = clusters.indexOf(current);
    const keys = new Map([[at + 1, "j"], [at - 1, "k"]]);
    const item = (cluster, rank) =>
      html(
        "li",
        { class: cluster.is_discarded ? "discarded" : "", "aria-current": cluster === current ? "true" : null },
        html("input", { type: "checkbox", "aria-label": `Mark ${cluster.label} for merging`, checked: marked.has(cluster.id) ? "" : null, change: act(() => mark(cluster)) }),
        html(
          "button",
          { "data-key": keys.get(rank), click: act(() => open(cluster), { waits: false }) },
          html("span", {}, cluster.name && html("b", { class: "name" }, cluster.name), " ", cluster.phrases[0]),
          html("small", {}, types(cluster)),
        ),
        html("small", {}, cluster.size.toLocaleString("en")),
      );
    show(list, clusters.map(item));
    list.children[at]?.scrollIntoView({ block: "nearest" });
  }

  function mark(cluster) {
    if (!marked.delete(cluster.id)) marked.add(cluster.id);
    return open(current ?? cluster);
  }

  async function edit(path, body, message, next = current.id) {
    try {
      await change(`clusters/${path}`, body, message);
    } catch (error) {
      if (error instanceof Conflict) await load(current.id);
      throw error;
    }
    await load(next);
  }

  function drawDetail(cluster, examples, chosenPhrase) {
    const { id, version, is_discarded: isDiscarded } = cluster;
    const after = clusters.slice(clusters.indexOf(cluster) + 1).find((each) => !each.is_discarded)?.id;
    const others = clusters.filter((each) => marked.has(each.id) && each !== cluster);
    const phraseRow = (phrase, rank) =>
      html("button", { class: "chip", "aria-pressed": phrase === chosenPhrase, click: act(() => open(cluster, phrase === chosenPhrase ? null : phrase)) }, wording(phrase), html("small", {}, `${cluster.phrase_counts[rank]}`));

    function name() {
      const buttons = { save: "Name it", ...(cluster.name && { remove: "Take the name away" }) };
      ask("What do these pairs say?", [examples[0] && passage(examples[0]), relationInput(cluster.name ?? "")], buttons, (values, pressed) =>
        pressed === "save" ? edit(`${id}/name`, { version, name: values.name }, `Named “${cluster.phrases[0]}” ${values.name}.`, after) : edit(`${id}/name`, { version }, "Took the name away."),
      );
    }
    function split() {
      const choices = cluster.phrases.map((phrase, rank) => html("label", { class: "tick" }, html("input", { type: "checkbox", name: rank, checked: phrase === chosenPhrase ? "" : null }), html("span", {}, wording(phrase))));
      ask("Split this cluster", [hint("Tick the wordings that belong elsewhere. With none ticked, it is split where it differs most."), ...choices], { save: "Split" }, (values) =>
        edit(`${id}/split`, { version, phrases: Object.keys(values).map((rank) => cluster.phrases[rank]) }, "Split the cluster."),
      );
    }
    async function merge() {
      await edit("merge", { versions: [cluster, ...others].map((each) => [each.id, each.version]) }, `Merged ${others.length + 1} clusters.`);
      marked.clear();
      await open(current);
    }
    const discard = () => edit(`${id}/discard`, { version, is_discarded: !isDiscarded }, `${isDiscarded ? "Restored" : "Discarded"} “${cluster.phrases[0]}”.`, isDiscarded ? id : after);

    show(
      detail,
      html("h2", {}, cluster.name ?? wording(cluster.phrases[0])),
      hint(`${counted(cluster.size, "pair")} · ${types(cluster)}`, cluster.rule && ` · from the rule ${cluster.rule}`, cluster.name && " · its examples teach the model"),
      html(
        "div",
        { class: "actions" },
        button(cluster.name ? "Rename" : "Name it", "n", name, { class: "primary" }),
        button("Flip", "f", () => edit(`${id}/flip`, { version }, "Flipped the direction."), { title: "Swap the blue and the yellow name" }),
        button("Split", "s", split, { disabled: cluster.phrases.length < 2 ? "" : null }),
        others.length ? button(`Merge with ${others.length} marked`, "m", merge) : button(marked.has(id) ? "Unmark" : "Mark to merge", "m", () => mark(cluster)),
        button(isDiscarded ? "Restore" : "Discard", "d", discard),
      ),
      html("div", { class: "chips" }, cluster.phrases.map(phraseRow)),
      examples.map((card) => passage(card, html("button", { class: "quiet", click: () => go(`#teach/${card.pair}`) }, "Answer"))),
    );
  }

  const onHits = (...content) => {
    if (!content.length) return open(clusters[0]);
    current = null;
    drawList();
    show(detail, ...content);
  };
  show(
    view,
    html("aside", {}, relations, html("h3", {}, "Found in the text ", html("kbd", {}, "↓"), html("kbd", {}, "↑")), list),
    html("div", {}, searchBox(onHits), detail, hint(`${counted(status.n_pairs, "pair")} of names in ${counted(status.n_documents, "document")}.`)),
  );
  await load(Number(wanted));
}
