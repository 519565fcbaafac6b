// Links the map of the discovery report to its list of clusters, and searches the clusters' members.

const all = (selector) => [...document.querySelectorAll(selector)];
const map = byId("map");
const caption = byId("caption");
const passages = byId("passages").content.children;
const sections = all("section");
const marks = all("#map [data-cluster]");
let matching = new Set(sections.map((section) => section.dataset.cluster));

function highlight(clusters) {
  for (const mark of marks) mark.classList.toggle("faded", !clusters.has(mark.dataset.cluster));
}

map.addEventListener("mouseover", ({ target }) => {
  if (target.dataset.point === undefined) return;
  caption.replaceChildren(passages[target.dataset.point].cloneNode(true));
  highlight(new Set([target.dataset.cluster]));
});
map.addEventListener("mouseout", () => highlight(matching));
map.addEventListener("click", ({ target }) => {
  if (target.dataset.cluster !== undefined) location.hash = `cluster-${target.dataset.cluster}`;
});
for (const item of all("nav li")) {
  item.addEventListener("mouseenter", () => highlight(new Set([item.dataset.cluster])));
  item.addEventListener("mouseleave", () => highlight(matching));
}

const N_MATCHES = 50;
const plain = (text) => text.toLowerCase();
let members;

// Returns the members of a section's cluster whose sentence has the query. Each is [pieces, document].
function matchesIn(section, query) {
  members ??= JSON.parse(byId("members").textContent);
  const own = members[section.dataset.cluster] ?? [];
  return own.filter(([pieces]) => plain(pieces.map(([text]) => text).join("")).includes(query));
}

function memberItem([pieces, source]) {
  const parts = pieces.map(([text, role]) => (role ? html("mark", { class: role }, text) : text));
  return html("li", {}, parts, " ", html("cite", { title: source }, source.replace(/\/+$/, "").split("/").at(-1)));
}

// Returns a range for each place where an element's text has the query, even across its children.
function rangesOf(element, query) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const places = [];
  let text = "";
  while (walker.nextNode()) {
    const node = walker.currentNode;
    for (let at = 0; at < node.length; at++) {
      // A letter may be longer in lower case.
      for (const unit of plain(node.data[at]).split("")) {
        text += unit;
        places.push([node, at]);
      }
    }
  }
  const ranges = [];
  for (let at = text.indexOf(query); at >= 0; at = text.indexOf(query, at + query.length)) {
    const [range, [node, last]] = [new Range(), places[at + query.length - 1]];
    range.setStart(...places[at]);
    range.setEnd(node, last + 1);
    ranges.push(range);
  }
  return ranges;
}

// Shows a section's matching members in place of its examples, and returns what is to be marked.
function filter(section, query) {
  const found = query ? matchesIn(section, query) : [];
  const box = section.querySelector(".matches");
  const note = `${counted(found.length, "pair")} with these words${found.length > N_MATCHES ? `, of which the first ${N_MATCHES} follow` : ""}`;
  box.replaceChildren(html("small", {}, note), html("ul", {}, found.slice(0, N_MATCHES).map(memberItem)));
  box.hidden = !found.length;
  for (const part of section.querySelectorAll(".typical, details")) part.hidden = found.length > 0;
  const ranges = query ? [...section.querySelectorAll("h2, dd, .matches li")].flatMap((part) => rangesOf(part, query)) : [];
  section.hidden = Boolean(query) && !ranges.length && !found.length;
  return ranges;
}

byId("search").addEventListener("input", ({ target }) => {
  const query = plain(target.value.trim());
  CSS.highlights.set("match", new Highlight(...sections.flatMap((section) => filter(section, query))));
  matching = new Set(sections.filter((section) => !section.hidden).map((section) => section.dataset.cluster));
  for (const item of all("nav li")) item.hidden = !matching.has(item.dataset.cluster);
  byId("no-match").hidden = matching.size > 0;
  highlight(matching);
});
