import { html, svg } from "./dom.js";
import { withoutZeros } from "./format.js";

/** Round values from 0 up to `most`, about `count` of them. */
export function roundTicks(most, count) {
  if (!(most > 0)) return [0];
  const power = 10 ** Math.floor(Math.log10(most / count));
  const step = power * [1, 2, 5, 10].find((factor) => most / (power * factor) <= count * 1.3);
  return Array.from({ length: Math.floor(most / step + 1e-9) + 1 }, (_, index) => index * step);
}

/** An axis has `ticks`, their `text`, and `place`, which maps a value to the range from 0 to 1. */
export function linearAxis(most, text) {
  const top = (most || 1) * 1.05;
  return { ticks: roundTicks(top, 4), text, place: (value) => value / top };
}

export function logAxis(values, base, text) {
  const log = (value) => Math.log(value) / Math.log(base);
  const low = Math.floor(log(Math.min(...values)) + 1e-9);
  const high = Math.max(low + 1, Math.ceil(log(Math.max(...values)) - 1e-9));
  const powers = Array.from({ length: high - low + 1 }, (_, index) => base ** (low + index));
  const ticks = powers.filter((_, index) => index % Math.ceil(powers.length / 8) === 0);
  return { ticks, text, place: (value) => 0.04 + (0.92 * (log(value) - low)) / (high - low) };
}

/** For bars and cells: the value i is the middle of the i-th band. */
export function bandAxis(labels, mostTicks = 8) {
  const ticks = [...labels.keys()].filter((index) => index % Math.ceil(labels.length / mostTicks) === 0);
  return {
    ticks,
    text: (index) => String(labels[index]),
    place: (index) => (index + 0.5) / labels.length,
    bands: true,
  };
}

/** `draw(x, y)` gives the marks, where x and y map values to coordinates. */
export function plot({ title, x, xTitle, y, yTitle, height = 280, width = 560, key }, draw) {
  const [left, right, top, bottom] = [yTitle ? 84 : 68, width - 12, 10, height - 42];
  const toX = (value) => left + x.place(value) * (right - left);
  const toY = (value) => bottom - y.place(value) * (bottom - top);
  const label = (text, attributes) => svg("text", attributes, withoutZeros(text));
  const xTicks = x.ticks.map((tick) => [
    !x.bands && svg("path", { class: "grid", d: `M${toX(tick)} ${top}V${bottom}` }),
    label(x.text(tick), { x: toX(tick), y: bottom + 16, "text-anchor": "middle" }),
  ]);
  const yTicks = y.ticks.map((tick) => [
    !y.bands && svg("path", { class: "grid", d: `M${left} ${toY(tick)}H${right}` }),
    label(y.text(tick), { x: left - 6, y: toY(tick) + 4, "text-anchor": "end" }),
  ]);
  const titles = [
    svg("text", { x: (left + right) / 2, y: height - 6, "text-anchor": "middle" }, xTitle),
    svg("text", { transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" }, yTitle),
  ];
  const axes = svg("path", { class: "axis", d: `M${left} ${top}V${bottom}H${right}` });
  const attributes = {
    viewBox: `0 0 ${width} ${height}`,
    role: "img",
    "aria-label": title,
    style: `max-width: ${1.1 * width}px`,
  };
  return html(
    "figure",
    {},
    html("h3", {}, title),
    svg("svg", attributes, xTicks, yTicks, axes, titles, draw(toX, toY)),
    key,
  );
}

/** A rectangle between two corners. */
export function box(x1, y1, x2, y2, attributes) {
  const size = { width: Math.abs(x2 - x1), height: Math.abs(y2 - y1) };
  return svg("rect", { x: Math.min(x1, x2), y: Math.min(y1, y2), ...size, ...attributes });
}

/** Series differ in shape as well as in colour. */
export const seriesShapes = [
  "M0-1A1 1 0 1 0 0.01-1Z",
  "M-.9-.9H.9V.9H-.9Z",
  "M0-1.2L1.15.9H-1.15Z",
  "M0-1.25L1.25 0L0 1.25L-1.25 0Z",
  "M0 1.2L1.15-.9H-1.15Z",
  "M-.4-1.1H.4V-.4H1.1V.4H.4V1.1H-.4V.4H-1.1V-.4H-.4Z",
];

export function marker(series, x, y, size) {
  const index = series % seriesShapes.length;
  return svg("path", {
    class: `marker series-${index}`,
    d: seriesShapes[index],
    transform: `translate(${x} ${y}) scale(${size})`,
  });
}

export function seriesKey(names) {
  const item = (name, series) =>
    html("li", {}, svg("svg", { class: "swatch", viewBox: "0 0 12 12" }, marker(series, 6, 6, 4.5)), name);
  return html("ul", { class: "legend" }, names.map(item));
}
