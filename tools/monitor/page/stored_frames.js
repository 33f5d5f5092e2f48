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
  const isMean = hasChoiceOfValues(answer) && !isHighest;
  if (isMean && ways.some((way) => way !== "mean")) return `each ${duration(stepS)} combined`;
  let method = isMean ? "energy mean" : "highest";
  if (stream.port === "audio") method = "lowest and highest";
  return `the ${stream.axes[0].name === "source" ? "most active" : method} of each ${duration(stepS)}`;
}

/** The columns, and the whole period as one. A short one before a gap is widened to be seen, but keeps its `times`. */
export function columnsOf(layout, answer) {
  const columns = answer.columns.map((column) => Object.assign(makeColumn(layout, column), {
    times: [column.time_s, column.time_s + column.duration_s], isPartial: column.partial, heardS: column.heard_s,
  }));
  const whole = columns.pop();
  columns.forEach((column, at) => {
    if (columns[at + 1]?.gap ?? true) column.endS = Math.max(column.endS, column.startS + answer.step_s);
  });
  return [columns, whole];
}

export function gapsOf({ holes, others, gaps, step_s: stepS }, columns) {
  const drawnEnd = (time) => Math.max(time, columns.findLast((column) => column.startS < time)?.endS ?? time);
  return [
    ...holes.map(([from, to]) => ({ from: drawnEnd(from), to, isBlank: true, words: "nothing stored" })),
    ...others.map(([from, to]) => ({ from, to: Math.max(to, from + stepS), words: "other settings" })),
    ...hatchedGaps(gaps, stepS),
  ];
}

/** A column of images has only their peak, so this fetches its interval's image. */
async function imageOf(layout, query, stepS, { times: [startS, endS] }) {
  const fromS = stepS * Math.floor((startS + endS) / 2 / stepS);
  const answer = await getStoredColumns("frames", { ...query, from: isoOf(fromS), to: isoOf(fromS + stepS), columns: 1 });
  return columnsOf(layout, answer)[1];
}

/** The time itself or, if that has no frames, the nearest within reach that has. */
function nearestIn(stretches, time, reachS) {
  const times = stretches.map(([from, to]) => {
    const marginS = Math.min(1, (to - from) / 2); // An address rounds it.
    return Math.min(Math.max(time, from + marginS), to - marginS);
  });
  const nearest = times.reduce((one, other) => (Math.abs(other - time) < Math.abs(one - time) ? other : one));
  return Math.abs(nearest - time) <= reachS ? nearest : time;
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
    const notice = `${stream.name} has no channel number ${choices.channel}. Choose another from the menu.`;
    return { notice, parts: ["channel"] };
  }
  const moment = { isStored: true, time: calendarAxis(...period), columns, gaps: gapsOf(answer, columns), marks: [atS] };
  const column = columnAt(moment, atS);
  const marked = column && layout.isImage ? await imageOf(layout, query, answer.step_s, column) : column;
  moment.newest = marked ?? whole;
  moment.range = linearAxis(...rangeFor(layout, layout.isImage ? [moment.newest] : columns));
  moment.isClipping = moment.newest.clipped;

  const held = `${lengthText(whole.heardS)} of audio`;
  return {
    headline: `${marked ? stretchText(...marked.times) : `Whole ${span}`}: ${view.headline(moment, choices)}`,
    about: [view.about, methodText(answer, isHighest), held].filter(Boolean).join(" · "),
    notice: [
      Number.isFinite(atS) && !marked && `At ${momentText(atS)}: ${absenceAt(moment, atS)}.`,
      answer.others.length > 0 &&
        `Part of this ${span} was stored with other axes or another unit. Choose a moment in that part to see it.`,
    ].filter(Boolean).join(" "),
    parts: [
      "gaps", view.menu.length > 2 && "channel", view.hasAxisMenu && "axis", hasChoiceOfValues(answer) && "values",
      (store.serves_audio || layout.stream.dtype !== "<c8") && "csv", (store.serves_audio || !stream.is_audible) && "all-csv",
    ],
    panels: view.panels,
    snap: (time, reachS) => nearestIn([...columns.map(({ times }) => times), ...answer.others], time, reachS),
    paint: () => view.panels.forEach((panel) => panel.draw(moment, choices)),
  };
}
