// Draws the Explore view: the clusters on the left, and one of them or a search's hits on the right.

import { clusterDetail, quoted, typedPhrase } from "./cluster.js";
import { mergeClusters } from "./merging.js";
import { button, handler, hint, remember, show } from "./parts.js";
import { relationList } from "./relations.js";
import { isSearching, searchBox } from "./search.js";
import { change, get, orReload, status } from "./session.js";

// These outlast a visit to another view.
const marked = new Set();
let lastId;

export async function explore(view, wanted) {
  const list = html("ul", { class: "clusters" });
  const detail = html("section", { class: "card detail" });
  const relations = html("section");
  const search = searchBox((...hits) => (hits.length ? showHits(hits) : open(withId(lastId))));
  const withId = (id) => clusters.find((cluster) => cluster.id === id) ?? clusters[0];
  const isAlone = (cluster) =>
    !clusters.some((each) => each !== cluster && each.name === cluster.name && !each.is_discarded);
  let clusters = [];

  // Loads the clusters, and opens the one with this id, or else what was on the screen before.
  async function load(id) {
    clusters = await get("clusters");
    show(relations, relationList(load));
    await (id === undefined ? search.run() : open(withId(id)));
  }

  function showHits(hits) {
    remember(view, "#explore");
    drawList(null);
    show(detail, hits);
  }

  async function open(cluster) {
    if (isSearching()) search.clear();
    drawList(cluster);
    if (!cluster) return show(detail, noClusters());
    remember(view, `#explore/${(lastId = cluster.id)}`);
    const { content, loading } = clusterDetail(cluster, editor(cluster), merging(cluster), isAlone(cluster));
    show(detail, content);
    await loading;
  }

  function drawList(current) {
    show(list, listItems(clusters, current, open, mark));
    reveal(list, list.querySelector("[aria-current]"));
  }

  function mark(cluster) {
    if (!marked.delete(cluster.id)) marked.add(cluster.id);
    return open(cluster);
  }

  const editor = (cluster) => async (action, body, message, movesOn) => {
    const { id, version } = cluster;
    const after = clusters.slice(clusters.indexOf(cluster) + 1).find((each) => !each.is_discarded);
    await orReload(change(`clusters/${id}/${action}`, { version, ...body }, message), load);
    await load(movesOn && after ? after.id : id);
  };

  function merging(cluster) {
    const others = clusters.filter((each) => marked.has(each.id) && each !== cluster);
    if (!others.length)
      return button(marked.has(cluster.id) ? "Unmark" : "Mark to merge", "m", () => mark(cluster));
    return button(`Merge with ${others.length} marked`, "m", () =>
      mergeClusters([cluster, ...others], async (changing) => {
        await orReload(changing, load);
        marked.clear();
        await load(cluster.id);
      }),
    );
  }

  await load(wanted && Number(wanted));
  const title = html("h3", {}, "Found in the text ", html("kbd", {}, "↓"), html("kbd", {}, "↑"));
  const size = hint(
    `${counted(status.n_pairs, "pair")} of names in ${counted(status.n_documents, "document")}.`,
  );
  show(view, html("aside", {}, relations, title, list), html("div", {}, search.element, detail, size));
  reveal(list, list.querySelector("[aria-current]"));
}

function listItems(clusters, current, open, mark) {
  const at = clusters.indexOf(current);
  const keys = { [at + 1]: "j", [at - 1]: "k" };
  return clusters.map((cluster, rank) =>
    html(
      "li",
      { class: cluster.is_discarded ? "discarded" : null, "aria-current": rank === at ? "true" : null },
      // The arrow keys and M do what these controls do, so Tab need not stop at each.
      html("input", {
        type: "checkbox",
        tabindex: -1,
        title: `Mark ${quoted(cluster)} to merge`,
        checked: marked.has(cluster.id) ? "" : null,
        change: handler(() => mark(cluster), { waits: false }),
      }),
      html(
        "button",
        { "data-key": keys[rank], tabindex: -1, click: handler(() => open(cluster), { waits: false }) },
        cluster.name && html("b", {}, cluster.name),
        html("span", {}, typedPhrase(cluster)),
      ),
      html("small", {}, cluster.size.toLocaleString("en")),
    ),
  );
}

// Scrolls a list to an item. Unlike `scrollIntoView`, this leaves the rest of the page where it is.
function reveal(list, item) {
  if (!item) return;
  const [frame, box] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
  list.scrollTop += Math.min(box.top - frame.top, 0) + Math.max(box.bottom - frame.bottom, 0);
}

const noClusters = () => [
  html("h2", {}, "No phrase recurs often enough to make a cluster"),
  hint("Search the pairs, describe a relation, or go straight to Teach."),
];
