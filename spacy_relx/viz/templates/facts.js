// Filters and sorts the facts, draws their table, and tracks which are chosen.

const [GRAPH_FACTS, PAGE_ROWS, EVIDENCE_FACTS] = [30, 100, 30];
const { facts, entities, sources } = JSON.parse(byId("data").textContent);
const rows = document.querySelector("tbody");
const headings = [...document.querySelectorAll("th")];
const folded = (text) =>
  text
    .normalize("NFKD")
    .replace(/\p{Mn}/gu, "")
    .replaceAll("_", " ")
    .toLowerCase();
const collator = new Intl.Collator(undefined, { numeric: true });
const state = {
  entity: null,
  chosen: [],
  column: "support",
  descending: true,
  matching: [],
  sorted: [],
};

for (const [rank, fact] of facts.entries()) {
  const [head, tail] = [entities[fact.head], entities[fact.tail]];
  const words = folded([head.name, head.type, fact.label, tail.name, tail.type].join(" "));
  Object.assign(fact, { rank, head, tail, words });
  for (const citation of fact.citations) citation[1] = sources[citation[1]];
}

function filter() {
  const words = folded(byId("search").value).split(/\s+/);
  const [relation, modality, contradicted] = [
    byId("relation").value,
    byId("modality").value,
    byId("contradicted").checked,
  ];
  const matching = facts.filter(
    (fact) =>
      (!relation || fact.relation === relation) &&
      (!modality || fact.modality === modality) &&
      (!contradicted || fact.contradictedBy > 0) &&
      (!state.entity || fact.head === state.entity || fact.tail === state.entity) &&
      words.every((word) => fact.words.includes(word)),
  );
  state.matching = matching;
  const rest =
    matching.length > GRAPH_FACTS
      ? ` The graph has the ${GRAPH_FACTS} best supported; search, or click a name, for others.`
      : "";
  byId("count").textContent = matching.length
    ? `${counted(matching.length, "fact")}.${rest}`
    : "No fact matches.";
  byId("entity").hidden = !state.entity;
  byId("entity").textContent = `Only ${state.entity?.name} ✕`;
  byId("results").hidden = !matching.length;
  if (matching.length) drawGraph(matching.slice(0, GRAPH_FACTS), chooseFact, chooseEntity);
  sort();
}

function sort() {
  const { column, descending } = state;
  const value = (fact) => fact[column].name ?? fact[column];
  const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
  state.sorted = state.matching.toSorted(
    (a, b) => (descending ? -1 : 1) * compare(value(a), value(b)),
  );
  for (const heading of headings) {
    heading.ariaSort =
      heading.dataset.column !== column ? null : descending ? "descending" : "ascending";
  }
  rows.replaceChildren();
  addRows();
}

function addRows() {
  const start = rows.children.length;
  rows.append(...state.sorted.slice(start, start + PAGE_ROWS).map(drawRow));
  byId("more").hidden = rows.children.length === state.sorted.length;
  markChosen();
}

// Only the first row is a tab stop. The arrow keys lead to the others.
function drawRow(fact, index) {
  const named = (entity) => [html("bdi", {}, entity.name), " ", html("small", {}, entity.type)];
  const conflict = fact.contradictedBy > 0 && html("span", { class: "conflict" }, ` contradicted`);
  const cells = [
    named(fact.head),
    edgeText(fact),
    named(fact.tail),
    fact.support.toLocaleString("en"),
    fact.score.toFixed(2),
    [fact.modality, conflict],
  ];
  const attributes = {
    class: fact.modality,
    "data-fact": fact.rank,
    ...pressable(() => chooseFact(fact)),
    tabindex: index ? -1 : 0,
  };
  return html(
    "tr",
    attributes,
    cells.map((cell) => html("td", {}, cell)),
  );
}

function chooseFact(fact) {
  choose([fact]);
}

function chooseEntity(entity) {
  byId("search").value = "";
  state.entity = entity;
  filter();
  choose(state.matching);
  byId("entity").focus();
}

function choose(chosen) {
  const more = chosen.length - EVIDENCE_FACTS;
  state.chosen = chosen;
  byId("evidence").replaceChildren(
    ...chosen.slice(0, EVIDENCE_FACTS).map((fact) => drawEvidence(fact, facts, chooseEntity)),
    more > 0 ? html("small", {}, `The table has ${counted(more, "more fact")}.`) : "",
  );
  byId("evidence").parentElement.scrollTop = 0;
  markChosen();
}

function markChosen() {
  const only = state.chosen.length === 1 && state.chosen[0];
  for (const element of document.querySelectorAll("[data-fact]")) {
    element.classList.toggle("chosen", facts[element.dataset.fact] === only);
  }
}

for (const name of ["relation", "modality"]) {
  const values = [...new Set(facts.map((fact) => fact[name]))].sort(collator.compare);
  for (const value of values) byId(name).add(new Option(value, value));
}
for (const heading of headings) {
  const { column } = heading.dataset;
  heading.addEventListener("click", () => {
    state.descending =
      column === state.column ? !state.descending : typeof facts[0][column] === "number";
    state.column = column;
    sort();
  });
}
rows.addEventListener("keydown", (event) => {
  const next = {
    ArrowDown: event.target.nextElementSibling,
    ArrowUp: event.target.previousElementSibling,
  }[event.key];
  if (!next) return;
  event.preventDefault();
  next.focus();
  next.click();
});
byId("entity").addEventListener("click", () => {
  state.entity = null;
  filter();
});
byId("more").addEventListener("click", addRows);
byId("close").addEventListener("click", () => choose([]));
document.addEventListener("keydown", ({ key }) => key === "Escape" && choose([]));
document.querySelector("search").addEventListener("input", filter);
filter();
