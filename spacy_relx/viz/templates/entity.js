// Draws all that is known of one entity: its names, and its facts in time order.

// Facts with no date come last, and otherwise keep their order.
const byTime = (a, b) => !a.time - !b.time || (a.time > b.time) - (a.time < b.time);

function drawEntity(entity, facts, drawFact) {
  const about = [entity.type, entity.kbId && `id ${entity.kbId}`];
  const periods = Map.groupBy(facts, (fact) => fact.time.slice(0, 4));
  const hasDates = facts.some((fact) => fact.time);
  return [
    html(
      "header",
      { id: "profile" },
      html("bdi", {}, entity.name),
      html("small", {}, about.filter(Boolean).join(" · ")),
      entity.spellings.length > 0 && html("small", {}, `Also: ${entity.spellings.join(", ")}`),
    ),
    ...[...periods].flatMap(([year, own]) => [
      hasDates ? html("p", { class: "year" }, year || "No known year") : "",
      ...own.map(drawFact),
    ]),
  ];
}

function drawDetails({ details }) {
  return details.map(([role, shown, isDisputed]) =>
    html(
      "span",
      { class: isDisputed ? "detail conflict" : "detail" },
      html("small", {}, `${role} `),
      html("bdi", {}, shown),
      isDisputed && " (the sources disagree)",
    ),
  );
}
