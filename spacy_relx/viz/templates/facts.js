// Filters and sorts the facts, draws their table, and tracks which are chosen.

const [GRAPH_FACTS, PAGE_ROWS, EVIDENCE_FACTS, NAMED_ENTITIES] = [30, 100, 200, 6];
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

for (const entity of entities) {
  entity.words = folded([entity.name, entity.kbId, ...entity.spellings].join(" "));
}
for (const [rank, fact] of facts.entries()) {
  const [head, tail] = [entities[fact.head], entities[fact.tail]];
  const details = fact.details.map(([, shown]) => shown);
  const own = folded([head.type, fact.label, tail.type, fact.when, ...details].join(" "));
  const isDisputed = fact.contradictedBy > 0 || fact.details.some(([, , differs]) => differs);
  Object.assign(fact, { rank, head, tail, isDisputed, words: `${head.words} ${own} ${tail.words}` });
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
      (!contradicted || fact.isDisputed) &&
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
  drawNamed(words.filter(Boolean));
  byId("entity").hidden = !state.entity;
  byId("entity").textContent = `Only ${state.entity?.name} ✕`;
  byId("results").hidden = !matching.length;
  if (matching.length) drawGraph(matching.slice(0, GRAPH_FACTS), chooseFact, chooseEntity);
  sort();
}

// Offers the view of each entity that the search names, under any of its spellings.
function drawNamed(words) {
  const isNamed = (entity) => words.length > 0 && words.every((w) => entity.words.includes(w));
  const button = (entity) =>
    html("button", { click: () => chooseEntity(entity) }, "All about ", html("bdi", {}, entity.name));
  byId("named").replaceChildren(...entities.filter(isNamed).slice(0, NAMED_ENTITIES).map(button));
}

function sort() {
  const { column, descending } = state;
  const value = (fact) => fact[column].name ?? fact[column];
  const compare = (a, b) => (typeof a === "number" ? a - b : collator.compare(a, b));
  const order = column === "when" ? byTime : (a, b) => compare(value(a), value(b));
  state.sorted = state.matching.toSorted((a, b) => (descending ? -1 : 1) * order(a, b));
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
  const cells = {
    head: named(fact.head),
    relation: edgeText(fact),
    tail: named(fact.tail),
    when: fact.when,
    details: drawDetails(fact),
    support: fact.support.toLocaleString("en"),
    score: fact.score.toFixed(2),
    status: [fact.status, conflict],
  };
  const attributes = {
    class: fact.modality,
    "data-fact": fact.rank,
    ...pressable(() => chooseFact(fact)),
    tabindex: index ? -1 : 0,
  };
  return html(
    "tr",
    attributes,
    headings.map(({ dataset: { column } }) => html("td", { "data-column": column }, cells[column])),
  );
}

function chooseFact(fact) {
  choose([fact]);
}

function chooseEntity(entity) {
  byId("search").value = "";
  state.entity = entity;
  if (facts.some((fact) => fact.when)) Object.assign(state, { column: "when", descending: false });
  filter();
  choose(state.matching.toSorted(byTime), entity);
  byId("entity").focus();
}

function choose(chosen, entity) {
  const shown = chosen.slice(0, EVIDENCE_FACTS);
  const draw = (fact) => drawEvidence(fact, facts, chooseEntity);
  const more = chosen.length - EVIDENCE_FACTS;
  state.chosen = chosen;
  byId("evidence").replaceChildren(
    ...(entity ? drawEntity(entity, shown, draw) : shown.map(draw)),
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

for (const [id, shown] of Object.entries({ relation: "relation", modality: "status" })) {
  const options = new Map(facts.map((fact) => [fact[id], fact[shown]]));
  for (const value of [...options.keys()].sort(collator.compare)) {
    byId(id).add(new Option(options.get(value), value));
  }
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
