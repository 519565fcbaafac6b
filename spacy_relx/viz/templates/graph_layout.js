// Places linked boxes { width, height, links } so that none overlap, by setting their centres x and y.

// The length of a link. Text is wide, and so is the layout.
const LINK = { x: 84, y: 40 };
const GAP = { x: 24, y: 13 };
const PART_GAP = 18;

function layOut(boxes, aspect) {
  const parts = connectedParts(boxes).map((part) => {
    spread(part);
    rotateFlat(part);
    for (let round = 0; round < 40; round++) {
      separate(part, 3);
      clearLinks(part);
    }
    separate(part, 1000);
    return part;
  });
  // Try several widths, and take the one that needs the least shrinking to fit the frame.
  const widths = Array.from({ length: 30 }, (_, step) => 300 + 60 * step);
  const sizes = widths
    .map((width) => pack(parts, width))
    .map((size) => Math.max(size.width / aspect, size.height));
  return pack(parts, widths[sizes.indexOf(Math.min(...sizes))]);
}

function connectedParts(boxes) {
  const left = new Set(boxes);
  const parts = [];
  for (const first of left) {
    const part = new Set([first]);
    for (const box of part) {
      left.delete(box);
      box.links.forEach((other) => part.add(other));
    }
    parts.push([...part]);
  }
  return parts.sort((a, b) => b.length - a.length);
}

const pairsOf = (items) => items.flatMap((a, index) => items.slice(index + 1).map((b) => [a, b]));

// Returns each box's distance in the graph. A box with many links gets longer ones, and so more room.
function distancesFrom(start) {
  const distances = new Map([[start, { length: 0, hops: 0 }]]);
  for (const [box, { length, hops }] of distances) {
    for (const other of box.links) {
      const link = 0.8 + Math.max(box.links.length, other.links.length) / 10;
      if (!distances.has(other)) distances.set(other, { length: length + link, hops: hops + 1 });
    }
  }
  return distances;
}

// Minimize stress by stochastic gradient descent: nudge each pair towards its distance in the graph,
// by ever smaller steps. Near pairs count most.
function spread(part) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const distances = new Map(part.map((box) => [box, distancesFrom(box)]));
  const pairs = pairsOf(part).map(([a, b]) => ({
    a,
    b,
    ...distances.get(a).get(b),
    turn: random(),
  }));
  pairs.sort((a, b) => a.turn - b.turn);
  for (const box of part) Object.assign(box, { x: random(), y: random() });
  for (let step = 300; step > 0.02; step *= 0.9) {
    for (const { a, b, length, hops } of pairs) {
      const [dx, dy] = [b.x - a.x, b.y - a.y];
      const share = (Math.min(step / hops ** 3, 1) * (1 - length / (Math.hypot(dx, dy) || 1))) / 2;
      shift(a, b, "x", share * dx);
      shift(a, b, "y", share * dy);
    }
  }
}

function shift(a, b, axis, closer) {
  a[axis] += closer;
  b[axis] -= closer;
}

// Rotate the long axis to the horizontal, with the first box on the left, and scale to pixels.
function rotateFlat(part) {
  const offsets = pairsOf(part).map(([a, b]) => [a.x - b.x, a.y - b.y]);
  const sum = (term) => offsets.reduce((total, [x, y]) => total + term(x, y), 0);
  const angle =
    Math.atan2(
      sum((x, y) => 2 * x * y),
      sum((x, y) => x * x - y * y),
    ) / 2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  const along = (box) => box.x * cos + box.y * sin;
  const way = along(part[0]) > along(part[1]) ? -1 : 1;
  for (const box of part)
    [box.x, box.y] = [way * along(box) * LINK.x, (box.y * cos - box.x * sin) * LINK.y];
}

// Push overlapping boxes apart. Linked ones on one level stay on it, so that a chain reads as a line.
function separate(part, rounds) {
  const pairs = pairsOf(part);
  for (let round = 0, moved = true; moved && round < rounds; round++) {
    moved = false;
    for (const [a, b] of pairs) {
      const x = (a.width + b.width) / 2 + GAP.x - Math.abs(b.x - a.x);
      const y = (a.height + b.height) / 2 + GAP.y - Math.abs(b.y - a.y);
      if (x < 1 || y < 1) continue;
      const [axis, overlap] =
        x < y || (a.links.includes(b) && Math.abs(b.y - a.y) < 8) ? ["x", x] : ["y", y];
      shift(a, b, axis, (a[axis] < b[axis] ? -overlap : overlap) / 2);
      moved = true;
    }
  }
}

// Push boxes off the links of others: a line that passed behind a name would seem to start there.
function clearLinks(part) {
  for (const [a, b] of pairsOf(part).filter(([a, b]) => a.links.includes(b))) {
    const length = Math.hypot(b.x - a.x, b.y - a.y) || 1;
    const [cos, sin] = [(b.x - a.x) / length, (b.y - a.y) / length];
    for (const box of part) {
      const along = (box.x - a.x) * cos + (box.y - a.y) * sin;
      const across = (box.y - a.y) * cos - (box.x - a.x) * sin;
      const reach = (Math.abs(sin) * box.width + Math.abs(cos) * box.height) / 2 + 4;
      if (box === a || box === b || along < 0 || along > length || Math.abs(across) > reach)
        continue;
      const push = (Math.sign(across) * reach - across) / 4;
      for (const end of [a, b]) {
        shift(box, end, "x", -push * sin);
        shift(box, end, "y", push * cos);
      }
    }
  }
}

function frameOf(part) {
  const [left, top] = [
    Math.min(...part.map((b) => b.x - b.width / 2)),
    Math.min(...part.map((b) => b.y - b.height / 2)),
  ];
  const [right, bottom] = [
    Math.max(...part.map((b) => b.x + b.width / 2)),
    Math.max(...part.map((b) => b.y + b.height / 2)),
  ];
  return { left, top, right: right + PART_GAP, bottom: bottom + PART_GAP };
}

// Move each part to the highest free corner that keeps it within the width.
function pack(parts, width) {
  const placed = [];
  for (const part of parts) {
    const frame = frameOf(part);
    const [lefts, tops] = ["right", "bottom"].map((side) =>
      [PART_GAP, ...placed.map((other) => other[side])].sort((a, b) => a - b),
    );
    const spot = tops
      .flatMap((top) =>
        lefts.map((left) => ({
          left,
          top,
          right: left + frame.right - frame.left,
          bottom: top + frame.bottom - frame.top,
        })),
      )
      .find(
        (a) =>
          (a.right <= width || a.left === PART_GAP) &&
          placed.every(
            (b) => a.left >= b.right || b.left >= a.right || a.top >= b.bottom || b.top >= a.bottom,
          ),
      );
    for (const box of part)
      [box.x, box.y] = [box.x + spot.left - frame.left, box.y + spot.top - frame.top];
    placed.push(spot);
  }
  return {
    width: Math.max(...placed.map((spot) => spot.right)),
    height: Math.max(...placed.map((spot) => spot.bottom)),
  };
}
