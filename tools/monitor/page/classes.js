// The classes of a model that have scored best of late, however many it has.

import { linearAxis } from "./axes.js";
import { lineColour } from "./colours.js";
import { lately } from "./columns.js";
import { fixed } from "./format.js";
import { Lines } from "./lines.js";
import { meterPanel } from "./meters.js";

const mostShown = 8;

export const isOfClasses = ({ axes, frame_shape: shape }) =>
  axes.map((axis) => axis.name).join() === "channel,class" && (Boolean(axes[1].labels) || shape[1] <= mostShown);

/** A column holds the index and the score of each of its best classes, the best first. No other is above the last. */
function scoreIn({ values }, index, otherwise = values.at(-1)) {
  for (let at = 0; at < values.length; at += 2) if (values[at] === index) return values[at + 1];
  return otherwise;
}

/** The classes on show. Each keeps its place, and so its colour, for as long as it is among the best. */
function placesFor(columns, earlier) {
  const best = new Map();
  for (const { values } of columns) {
    for (let at = 0; at < values.length; at += 2) {
      best.set(values[at], Math.max(values[at + 1], best.get(values[at]) ?? -Infinity));
    }
  }
  const chosen = [...best.keys()].sort((one, other) => best.get(other) - best.get(one) || one - other).slice(0, mostShown);
  const fresh = chosen.filter((index) => !earlier.includes(index)).sort((one, other) => one - other);
  return chosen.map((_, place) => (chosen.includes(earlier[place]) ? earlier[place] : fresh.shift()));
}

function axisFor(columns) {
  const scores = columns.flatMap((column) => column.values).filter(Number.isFinite);
  const [low, high] = [Math.min, Math.max].map((pick, start) => scores.reduce((one, other) => pick(one, other), start));
  return linearAxis(Math.floor(low), 1.02 * Math.ceil(high));
}

export function classesView(layout) {
  const { axes: [channels, classes], frame_shape: [planes, size] } = layout.stream;
  const lines = new Lines(layout, []);
  let places = [];
  let last = {};

  /** The same moment with a lane for each class on show, and their best scores of the last 2 s. */
  const seen = (moment) => {
    if (last.moment === moment) return last;
    places = placesFor([moment.newest, ...(moment.isStored ? [] : moment.columns)], places);
    const dense = (column) => ({ ...column, values: places.map((index) => scoreIn(column, index)) });
    const [newest, columns] = [dense(moment.newest), moment.columns.map(dense)];
    const recent = lately(moment, 2);
    const scores = places.map((index) => Math.max(...recent.map((column) => scoreIn(column, index))));
    const texts = places.map((index, at) =>
      (recent.some((column) => scoreIn(column, index, NaN) === scores[at]) ? "" : "≤ ") + fixed(scores[at], 2));
    const names = places.map((index) => classes.labels?.[index] ?? `Class ${index}`);
    const axis = axisFor([newest, ...columns]);
    return (last = { moment, lanes: { ...moment, newest, columns }, scores, texts, names, axis });
  };

  const meters = (moment) => {
    const { names, scores, texts, axis } = seen(moment);
    return names.map((name, at) => ({ name, colour: lineColour(at), share: axis.share(scores[at]), text: texts[at] }));
  };
  const overTime = {
    root: lines.root,
    draw: (moment) => {
      const { lanes, names, axis } = seen(moment);
      Object.assign(lines, { names, axis }).draw(lanes, { channel: null });
    },
  };
  const among = size > mostShown ? `the best ${mostShown} of ${size} classes` : `${size} ${size === 1 ? "class" : "classes"}`;
  return {
    panels: [meterPanel(meters), overTime],
    menu: ["Highest channel", ...Array.from({ length: planes }, (_, at) => `Channel ${channels.values?.[at] ?? at}`)],
    about: layout.isStored ? among : `${among}, at their highest in the last 2 s`,
    headline: (moment) => {
      const { names, scores } = seen(moment);
      const best = Math.max(0, scores.indexOf(Math.max(...scores)));
      return `${names[best]} scores ${fixed(scores[best], 2)}`;
    },
  };
}
