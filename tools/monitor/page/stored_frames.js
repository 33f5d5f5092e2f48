// A period of a stored stream's frames, in the view that the live page has for it.

import { getStoredColumns } from "./api.js";
import { linearAxis } from "./axes.js";
import { calendarAxis, isoOf, momentText, stretchText } from "./calendar.js";
import { chosen, chosenChannel } from "./choices.js";
import { absenceAt, columnAt, makeColumn, rangeFor } from "./columns.js";
import { byId, setValue } from "./dom.js";
import { duration } from "./format.js";
import { Layout } from "./layout.js";
import { hatchedGaps, lengthText, listGaps } from "./stored_gaps.js";
import { makeView, showMenu } from "./views.js";

let kept = {}; // The view, so that its plots and their readouts outlast a refresh.

function viewOf(answer, isHighest) {
  const key = JSON.stringify([answer.layout, isHighest]);
  if (key === kept.key) return kept;
  const { labels } = answer.layout.stream.axes.at(-1);
  const isMixed = !isHighest && answer.ways.some((way) => way !== "none");
  // Such as a percentile, which has no mean.
  answer.ways.forEach((way, at) => isMixed && way === "none" && labels && (labels[at] += ", highest"));
  const layout = new Layout({ ...answer.layout, isStored: true });
  return (kept = { key, layout, view: makeView(layout) });
}

const hasChoiceOfValues = ({ ways, layout }) =>
  layout.stream.port !== "audio" && ways.some((way) => way !== "none" && way !== "highest");

/** How a column stands for its frames. */
function methodText(answer, isHighest) {
  const { ways, step_s: stepS, layout: { stream } } = answer;
  if (stream.hop / stream.rate_hz >= stepS) return null;
  let method = ways.every((way) => way === "mean") ? "energy mean" : "mean, sum, highest or lowest, as suits each value,";
  if (isHighest || !hasChoiceOfValues(answer)) method = "highest";
  if (stream.port === "audio") method = "lowest and highest";
  return `the ${stream.axes[0].name === "source" ? "most active" : method} of each ${duration(stepS)}`;
}

/** The columns, and after them the whole period as one. */
export function columnsOf(layout, answer) {
  const columns = answer.columns.map((column) =>
    Object.assign(makeColumn(layout, column), { isPartial: column.partial, heardS: column.heard_s }));
  const whole = columns.pop();
  columns.forEach((column, at) => {
    if (columns[at + 1]?.gap ?? true) column.endS = Math.max(column.endS, column.startS + answer.step_s); // To be seen.
  });
  return [columns, whole];
}

export const gapsOf = (answer) => [
  ...answer.holes.map(([from, to, isOther]) =>
    ({ from: from + answer.step_s, to, isBlank: true, words: isOther ? "other settings" : "nothing stored" })),
  ...hatchedGaps(answer.gaps, answer.step_s),
];

/** A column of images has only their peak. */
async function imageOf(layout, query, { startS, endS }) {
  const answer = await getStoredColumns("frames", { ...query, from: isoOf(startS), to: isoOf(endS), columns: 1 });
  return columnsOf(layout, answer)[1];
}

export async function fetchFrames({ store, stream, query, period, span, atS }) {
  const answer = await getStoredColumns("frames", query);
  const isHighest = query.values === "highest";
  const { layout, view } = viewOf(answer, isHighest);
  const [columns, whole] = columnsOf(layout, answer);
  listGaps(answer.gaps);
  if (!whole) {
    const latest = stream.end_s ? ` Its latest frame is of ${momentText(stream.end_s)}.` : "";
    return { notice: `Nothing of ${stream.name} is stored for this ${span}.${latest}`, parts: ["gaps"] };
  }

  const choices = { channel: chosenChannel(), isLinear: chosen.axis === "linear" };
  setValue(byId("axis"), choices.isLinear ? "linear" : "log");
  if (!showMenu(view, choices.channel)) {
    return { notice: `${stream.name} has no channel number ${choices.channel}. Choose another from the menu.`, parts: ["channel"] };
  }
  const moment = { isStored: true, time: calendarAxis(...period), columns, gaps: gapsOf(answer), marks: [atS] };
  const marked = columnAt(moment, atS);
  moment.newest = (marked && layout.isImage ? await imageOf(layout, query, marked) : marked) ?? whole;
  moment.range = linearAxis(...rangeFor(layout, layout.isImage ? [moment.newest] : columns));
  moment.isClipping = moment.newest.clipped;

  const held = `${lengthText(whole.heardS)} of audio`;
  return {
    headline: `${marked ? stretchText(marked.startS, marked.endS) : `Whole ${span}`}: ${view.headline(moment, choices)}`,
    about: [view.about, methodText(answer, isHighest), held].filter(Boolean).join(" · "),
    notice: [
      Number.isFinite(atS) && !marked && `At ${momentText(atS)}: ${absenceAt(moment, atS)}.`,
      answer.holes.some(([, , isOther]) => isOther) &&
        `Part of this ${span} was stored with other axes or another unit. Choose a moment in that part to see it.`,
    ].filter(Boolean).join(" "),
    parts: [
      "gaps", view.menu.length > 2 && "channel", view.hasAxisMenu && "axis", hasChoiceOfValues(answer) && "values",
      (store.serves_audio || layout.stream.dtype !== "<c8") && "csv", (store.serves_audio || !stream.is_audible) && "all-csv",
    ],
    panels: view.panels,
    paint: () => view.panels.forEach((panel) => panel.draw(moment, choices)),
  };
}
