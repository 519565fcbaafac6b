// Links the map of the discovery report to its list of clusters, and filters both by a search.

const all = (selector) => [...document.querySelectorAll(selector)];
const map = document.getElementById("map");
const caption = document.getElementById("caption");
const passages = document.getElementById("passages").content.children;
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

const searchable = (section) =>
  [...section.querySelectorAll("h2, dd, li")].map((part) => part.textContent).join(" ").toLowerCase();

document.getElementById("search").addEventListener("input", ({ target }) => {
  const query = target.value.trim().toLowerCase();
  const found = sections.filter((section) => searchable(section).includes(query));
  matching = new Set(found.map((section) => section.dataset.cluster));
  for (const part of all("section, nav li")) part.hidden = !matching.has(part.dataset.cluster);
  document.getElementById("no-match").hidden = found.length > 0;
  highlight(matching);
});
