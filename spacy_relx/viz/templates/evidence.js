// Draws the sentences that support a fact, and those that contradict it.

function drawEvidence(fact, allFacts, chooseEntity) {
  const name = (entity) =>
    html(
      "button",
      { title: "Show this entity's facts", click: () => chooseEntity(entity) },
      entity.name,
    );
  return html(
    "article",
    {},
    html(
      "h2",
      {},
      name(fact.head),
      html("span", { class: fact.modality }, ` ${fact.label} `),
      name(fact.tail),
    ),
    html("p", { class: "details" }, fact.when && html("span", { class: "detail" }, fact.when), drawDetails(fact)),
    html(
      "small",
      {},
      `${counted(fact.support, "distinct sentence")} · score ${fact.score.toFixed(2)}`,
    ),
    drawCitations(fact),
    fact.contradictedBy > 0 && drawOpposition(fact, allFacts),
  );
}

function drawOpposition(fact, allFacts) {
  const hasEnds = (other, head, tail) => other.head === head && other.tail === tail;
  const opposites = allFacts.filter(
    (other) =>
      other.contradictedBy > 0 &&
      other.relation === fact.relation &&
      (other.modality === "negated") !== (fact.modality === "negated") &&
      (hasEnds(other, fact.head, fact.tail) ||
        (fact.symmetric && hasEnds(other, fact.tail, fact.head))),
  );
  return [
    html(
      "h3",
      { class: "conflict" },
      `⚠ Contradicted by ${counted(fact.contradictedBy, "sentence")}`,
    ),
    ...opposites.flatMap((other) => [html("small", {}, other.label), ...drawCitations(other)]),
    !opposites.length &&
      html("small", {}, "The opposite claim is not among the facts on this page."),
  ];
}

function drawCitations({ citations, uncited }) {
  const quotes = citations.map(([pieces, source]) => {
    const sentence = pieces.map(([text, role]) =>
      role ? html("mark", { class: role }, text) : text,
    );
    return html("blockquote", {}, html("p", { dir: "auto" }, sentence), drawSource(source));
  });
  return [
    ...quotes,
    uncited > 0 &&
      html(
        "p",
        {},
        html("small", {}, `${counted(uncited, "more citation")} did not fit on this page.`),
      ),
  ];
}

function drawSource([title, file, page, date, id, url]) {
  const link =
    /^https?:\/\//i.test(url) && html("a", { href: url, target: "_blank", rel: "noreferrer" }, url);
  const isNewId = ![title, file, url].includes(id);
  const parts = [
    title,
    file,
    page !== null && `page ${page}`,
    date,
    isNewId && `id ${id}`,
    !link && url,
  ];
  return html("cite", {}, parts.filter(Boolean).join(" · "), link);
}
