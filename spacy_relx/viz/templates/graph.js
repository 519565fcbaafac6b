// Draws facts as a graph. An edge's label is a box of its own, so labels never cover each other.

const LONGEST_NAME = 28;
const SMALLEST_LEGIBLE_ZOOM = 0.7;
const [graph, viewport] = [byId("graph"), byId("viewport")];
const ruler = document.createElement("canvas").getContext("2d");
let zoom = 1;

function textBox(text, size, padding) {
  ruler.font = `${size}px system-ui, sans-serif`;
  return {
    text,
    width: ruler.measureText(text).width + 2 * padding,
    height: size + 3 + padding,
    links: [],
  };
}

const edgeText = (fact) => (fact.contradictedBy ? "⚠\u00a0" : "") + fact.label;

function shortened(name) {
  const letters = [...name];
  return letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…` : name;
}

function drawGraph(facts, chooseFact, chooseEntity) {
  const entities = new Set(facts.flatMap((fact) => [fact.head, fact.tail]));
  const nodes = new Map(
    [...entities].map((entity) => [entity, textBox(shortened(entity.name), 13, 8)]),
  );
  const edges = facts.map((fact) => {
    const label = textBox(edgeText(fact), 12, 2);
    label.links = [nodes.get(fact.head), nodes.get(fact.tail)];
    for (const node of label.links) node.links.push(label);
    return [fact, label];
  });
  const { width, height } = layOut(
    [...nodes.values(), ...edges.map(([, label]) => label)],
    viewport.offsetWidth / viewport.offsetHeight,
  );
  graph.setAttribute("viewBox", `0 0 ${width} ${height}`);
  graph.replaceChildren(
    ...edges.map(([fact, label]) => drawWire(fact, label, () => chooseFact(fact))),
    ...edges.map(([fact, label]) =>
      drawBox(label, `${fact.head.name} ${fact.label} ${fact.tail.name}`, {
        class: `edge ${fact.modality}`,
        "data-fact": fact.rank,
        ...pressable(() => chooseFact(fact)),
      }),
    ),
    ...[...nodes].map(([entity, box]) =>
      drawBox(box, `${entity.name} ${entity.type}`, {
        class: "node",
        style: `--color: ${entity.color}`,
        ...pressable(() => chooseEntity(entity)),
      }),
    ),
  );
  const colors = new Map([...entities].map((entity) => [entity.type || "no type", entity.color]));
  byId("legend").replaceChildren(
    ...[...colors]
      .sort()
      .map(([type, color]) => html("span", { style: `--color: ${color}` }, type)),
  );
  setZoom(Math.max(fittingZoom(), SMALLEST_LEGIBLE_ZOOM));
  const [first] = nodes.values();
  viewport.scrollTo(
    first.x * zoom - viewport.clientWidth / 2,
    first.y * zoom - viewport.clientHeight / 2,
  );
}

function drawBox({ text, x, y, width, height }, title, attributes) {
  const rect = svg("rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 7 });
  return svg(
    "g",
    { role: "button", ...attributes },
    svg("title", {}, title),
    rect,
    svg("text", { x, y }, text),
  );
}

// Draws a line from the head to the label, and on to the tail. The halves of a loop are set apart.
function drawWire(fact, label, click) {
  const [head, tail] = label.links;
  const halves = [head, tail].map((node, index) => {
    const aside = head === tail ? 12 * index - 6 : 0;
    const from = { x: label.x + aside, y: label.y + aside };
    const [dx, dy] = [from.x - node.x, from.y - node.y];
    const share = Math.min(
      (node.width / 2 + 1) / Math.abs(dx),
      (node.height / 2 + 1) / Math.abs(dy),
    );
    const [x, y] = [node.x + share * dx, node.y + share * dy];
    const transform = `translate(${x} ${y}) rotate(${(Math.atan2(dy, dx) * 180) / Math.PI})`;
    const arrow =
      (index === 1 || fact.symmetric) && svg("polygon", { points: "0,0 9,-4 9,4", transform });
    return { d: `M${x} ${y}L${from.x} ${from.y}`, arrow };
  });
  const d = halves.map((half) => half.d).join("");
  const attributes = { class: `wire ${fact.modality}`, "data-fact": fact.rank, click };
  return svg(
    "g",
    attributes,
    svg("path", { d }),
    svg("path", { d, class: "reach" }),
    halves.map((half) => half.arrow),
  );
}

function fittingZoom() {
  const { width, height } = graph.viewBox.baseVal;
  return Math.min((viewport.offsetWidth - 1) / width, (viewport.offsetHeight - 1) / height, 1.2);
}

// Zooms about the centre. Panning is the browser's own scrolling, which serves touch and keys too.
function setZoom(wanted) {
  const [before, { width, height }] = [zoom, graph.viewBox.baseVal];
  const [halfWidth, halfHeight] = [viewport.clientWidth / 2, viewport.clientHeight / 2];
  const [x, y] = [viewport.scrollLeft + halfWidth, viewport.scrollTop + halfHeight];
  zoom = Math.min(Math.max(wanted, 0.1), 4);
  Object.assign(graph.style, { width: `${width * zoom}px`, height: `${height * zoom}px` });
  viewport.scrollTo((x * zoom) / before - halfWidth, (y * zoom) / before - halfHeight);
}

byId("zoom-in").addEventListener("click", () => setZoom(zoom * 1.25));
byId("zoom-out").addEventListener("click", () => setZoom(zoom / 1.25));
byId("fit").addEventListener("click", () => setZoom(fittingZoom()));
viewport.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  setZoom(zoom * 1.1 ** -Math.sign(event.deltaY));
});
graph.addEventListener("mousemove", (event) => {
  if (event.buttons === 1) viewport.scrollBy(-event.movementX, -event.movementY);
});
