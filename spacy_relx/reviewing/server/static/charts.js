// Draws the two charts of the Trust view: a confidence interval, and the learning curve.

import { percent } from "./parts.js";

export function intervalBar({ low, high, n_right: right, n_checked: checked }, target) {
  const x = (share) => `${100 * share}%`;
  const line = (name, x1, x2, y1 = 8, y2 = 8) => svg("line", { class: name, x1, x2, y1, y2 });
  return svg(
    "svg",
    { class: "interval", height: 16, "aria-hidden": "true" },
    line("axis", x(0), x(1)),
    line("range", x(low), x(high)),
    target && line("target", x(target), x(target), 0, 16),
    svg("circle", { cx: x(right / checked), cy: 8, r: 3.5 }),
  );
}

export function curveChart(points) {
  const x = (answers) => 44 + (530 * answers) / points.at(-1).answers;
  const y = (share) => 130 - 120 * share;
  const level = (share) => [
    svg("line", { class: "axis", x1: x(0), x2: 590, y1: y(share), y2: y(share) }),
    svg("text", { x: 36, y: y(share) + 4, "text-anchor": "end" }, percent(share)),
  ];
  const dot = ({ answers, f1 }) => [
    svg("circle", { cx: x(answers), cy: y(f1), r: 3.5 }),
    svg("text", { x: x(answers), y: 148, "text-anchor": "middle" }, `${answers}`),
  ];
  const summary = points.map(({ answers, f1 }) => `${percent(f1)} after ${answers} answers`).join(", ");
  return svg(
    "svg",
    { class: "chart", viewBox: "0 0 600 156", role: "img", "aria-label": summary },
    [0, 0.5, 1].flatMap(level),
    svg("text", { x: 0, y: 148 }, "answers"),
    svg("polyline", { points: points.map(({ answers, f1 }) => `${x(answers)},${y(f1)}`).join(" ") }),
    points.flatMap(dot),
  );
}
