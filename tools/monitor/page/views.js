// The view that suits a stream's axes: its panels, the headline for a moment, and what its channel menu offers.

import { linearAxis } from "./axes.js";
import { classesView, isOfClasses } from "./classes.js";
import { ink, lineColour } from "./colours.js";
import { lately, rangeFor } from "./columns.js";
import { Compass } from "./compass.js";
import { byId, element, setChildren } from "./dom.js";
import { Envelope } from "./envelope.js";
import { eventsView, isOfEvents } from "./events.js";
import { brief, count, duration, fixed } from "./format.js";
import { Heatmap } from "./heatmap.js";
import { Picture, pointText } from "./image.js";
import { highestRow, placeOn } from "./layout.js";
import { Lines, rangeOf } from "./lines.js";
import { meterPanel } from "./meters.js";
import { peakText } from "./peak.js";
import { Polar } from "./polar.js";
import { azimuthText, bearingText, isOfSources, slotsOf, sourcesOf } from "./sources.js";
import { Spectrum } from "./spectrum.js";
import { isClippingOn } from "./status.js";
import { Trails } from "./trails.js";

function placeName(axis, at) {
  if (axis.labels) return axis.name === "template" ? axis.labels[at].split("/").at(-1) : axis.labels[at];
  const unit = axis.unit === "deg" ? "°" : ` ${axis.unit ?? ""}`.trimEnd();
  return `${axis.name.charAt(0).toUpperCase()}${axis.name.slice(1)} ${brief(placeOn(axis, at), 7)}${unit}`;
}

/** The names of the first `most` places that the first so many of a stream's axes span. */
function placeNames({ axes, frame_shape: shape }, axisCount, most = 1500) {
  let names = [""];
  axes.slice(0, axisCount).forEach((axis, index) => {
    const own = Array.from({ length: Math.min(shape[index], most) }, (_, at) => placeName(axis, at));
    names = names.flatMap((name) => own.map((place) => (name ? `${name} · ${place}` : place))).slice(0, most);
  });
  return names;
}

const bestLane = (values, channel) => channel ?? highestRow(values, [0, values.length - 1]);

function rowsView(layout) {
  const { stream, axis, isFrequency } = layout;
  const [Major, Minor] = layout.isBands && !layout.isStored ? [Spectrum, Heatmap] : [Heatmap, Spectrum];
  const bins = count(stream.frame_shape.at(-1), axis.values && isFrequency ? "band" : "bin");
  return {
    panels: [new Major(layout), new Minor(layout, "minor")],
    menu: [stream.axes[0].name === "channel" ? "Loudest channel" : "Highest", ...placeNames(stream, -1)],
    about: axis.step ? `${bins} of ${brief(axis.step)} ${axis.unit ?? ""}`.trim() : bins,
    hasAxisMenu: isFrequency && !axis.scale,
    headline: ({ newest }) => peakText(layout, newest),
  };
}

function directionView(layout) {
  const { axes, frame_shape: shape } = layout.stream;
  const planes = placeNames(layout.stream, -1);
  const rise = (plane) => (planes.length > 1 ? `, ${brief(placeOn(axes[0], plane))}° up` : "");
  return {
    panels: [new Polar(layout), new Heatmap(layout, "minor")],
    menu: ["Best elevation", ...planes],
    about: `${count(shape.at(-1), "azimuth")} at ${count(planes.length, "elevation")}`,
    headline: ({ newest: { peak, high } }) =>
      high > 0 ? `Azimuth ${brief(layout.centerOf(peak[1]))}°${rise(peak[0])}, strength ${fixed(high, 2)}` : "No direction",
  };
}

function sourcesView(layout) {
  const meters = ({ newest }) => slotsOf(newest).map((source) => ({
    name: source ? `Id ${source.id}` : "Empty", colour: source?.colour ?? ink.hatch, share: source?.activity,
    text: source ? bearingText(source) : "",
  }));
  const parts = [new Compass(), meterPanel(meters)];
  const now = {
    root: element("div", { className: "sources" }, ...parts.map((part) => part.root)),
    draw: (moment) => parts.forEach((part) => part.draw(moment)),
  };
  return {
    panels: [now, new Trails()],
    menu: ["All sources"],
    about: `up to ${count(layout.stream.frame_shape[0], "source")}, with a bar for activity`,
    headline: ({ newest }) => {
      const sources = sourcesOf(newest);
      const heard = sources.filter((source) => source.isHeard);
      if (heard.length > 0) return `${count(heard.length, "source")} heard, at ${heard.map(azimuthText).join(", ")}`;
      return sources.length > 0 ? `${count(sources.length, "source")}, idle` : "No source";
    },
  };
}

/** A stored column of images has only their peak. */
function peakPanel(layout) {
  const lines = new Lines(layout, ["Peak"], null, "minor");
  const draw = (moment) => {
    const range = linearAxis(...rangeFor({ edges: [], isDecibels: true }, moment.columns));
    lines.draw({ ...moment, range }, { channel: 0 });
  };
  return { root: lines.root, draw };
}

function imageView(layout) {
  const [rows, bins] = layout.stream.frame_shape;
  const [across, up] = [layout.edges[1], layout.yEdges[1]];
  return {
    panels: [new Picture(layout), ...(layout.isStored ? [peakPanel(layout)] : [])],
    menu: ["The whole plane"],
    about: `${bins} × ${rows} points${across * up > 1 ? `, the highest of each ${across} × ${up}` : ""}`,
    headline: ({ newest: { peak, low, high } }) =>
      high > low ? `Peak ${layout.valueText(high)} at ${pointText(layout, ...peak)}` : `${layout.valueText(high)} everywhere`,
  };
}

const fixedScales = { "dB SPL": linearAxis(20, 120), dBFS: linearAxis(-100, 0) };

function lanesView(layout) {
  const { stream } = layout;
  const names = placeNames(stream, layout.axis.name === "shift" ? -1 : stream.axes.length);
  const noun = stream.axes.length === 1 ? layout.axis.name : "value";
  const lanesOfChannel = stream.frame_shape.slice(1).reduce((product, size) => product * size, 1);
  const scaleOf = (moment, lane) =>
    fixedScales[layout.axis.units?.[lane % lanesOfChannel] ?? stream.unit] ?? rangeOf(layout, moment, lane);
  const meters = (moment) => names.map((name, at) => ({
    name, colour: lineColour(at), share: scaleOf(moment, at).share(moment.newest.values[at]),
    text: layout.valueText(moment.newest.values[at], at),
    isClipping: isClippingOn(stream, moment, Math.floor(at / lanesOfChannel)),
  }));
  return {
    panels: [meterPanel(meters), new Lines(layout, names)],
    menu: [`All ${noun}s`, ...names],
    about: count(names.length, noun),
    headline: ({ newest: { values } }, { channel }) => {
      // Metrics cannot be compared with each other, so the first stands for all.
      const lane = bestLane(values.map((value, at) => (layout.axis.units && at % lanesOfChannel ? -Infinity : value)), channel);
      return `${layout.valueText(values[lane], lane)} on ${names[lane].replace(/^Channel/, "channel")}`;
    },
  };
}

function scoresView(layout) {
  const names = placeNames(layout.stream, 1);
  // A match lasts a frame or two, which is too short to read.
  const recent = (moment) => {
    const kept = lately(moment, 2);
    return names.map((_, at) => Math.max(...kept.map((column) => column.values[at])));
  };
  const meters = (moment) => recent(moment).map((score, at) => ({
    name: names[at], colour: lineColour(at), share: score, text: fixed(score, 2),
  }));
  return {
    panels: [meterPanel(meters), new Lines(layout, names, linearAxis(-0.2, 1.02))],
    menu: ["All templates", ...names],
    about: `${layout.isStored ? "" : "the best scores of the last 2 s · "}${count(names.length, "template")}`,
    headline: (moment, { channel }) => {
      const scores = recent(moment);
      return `${names[bestLane(scores, channel)]} scores ${fixed(scores[bestLane(scores, channel)], 2)}`;
    },
  };
}

function audioView(layout) {
  const beams = layout.stream.azimuths_deg?.map((degrees, at) => `Beam ${at}, ${brief(degrees)}°`);
  const names = beams ?? placeNames(layout.stream, 1);
  const peaks = (moment) => {
    const kept = lately(moment, 0.3);
    const peakOf = (at) => Math.max(1e-10, ...kept.flatMap(({ values }) => [values[2 * at], values[2 * at + 1]]));
    return names.map((_, at) => 20 * Math.log10(peakOf(at)));
  };
  const { unit } = layout.stream;
  const isSensor = unit !== "FS";
  const levelText = (db) => (isSensor ? `${brief(10 ** (db / 20), 3)} ${unit}` : `${fixed(db)} dBFS`);
  const meters = (moment) => {
    const topDb = isSensor ? 20 * Math.log10(Math.max(1e-10, ...moment.columns.map((column) => column.high))) : 0;
    return peaks(moment).map((db, at) => ({
      name: names[at], share: 1 + (db - topDb) / 80, text: levelText(db),
      isClipping: (!isSensor && db > -0.001) || isClippingOn(layout.stream, moment, at),
    }));
  };
  return {
    panels: [meterPanel(meters), new Envelope(unit)],
    menu: ["All channels", ...names],
    about: `the envelope of ${count(names.length, "channel")} at ${layout.stream.rate_hz} Hz`,
    hasNoPace: true,
    headline: (moment, { channel }) => `Peak ${levelText(peaks(moment)[bestLane(peaks(moment), channel)])}`,
  };
}

function makerOf({ stream, edges, isAngle, isImage }) {
  if (isOfEvents(stream)) return eventsView;
  if (stream.port === "audio") return audioView;
  if (isOfSources(stream)) return sourcesView;
  if (isOfClasses(stream)) return classesView;
  if (isImage) return imageView;
  if (edges.length > 0) return isAngle ? directionView : rowsView;
  return stream.axes.map((axis) => axis.name).join() === "template,shift" ? scoresView : lanesView;
}

export function makeView(layout) {
  const { type, hop, align, rate_hz: rateHz } = layout.stream;
  const view = makerOf(layout)(layout);
  const pace = view.hasNoPace ? [] : [`a frame every ${duration(hop / rateHz)}${align ? ", on the clock" : ""}`];
  return { ...view, about: [type, view.about, ...pace].join(" · ") };
}

/** Fills the channel menu, and says whether it has the chosen one. */
export function showMenu(view, channel) {
  setChildren(byId("channel"), view.menu, (name, at) => element("option", { value: at ? at - 1 : "" }, name));
  const place = (channel ?? -1) + 1;
  const isListed = channel === null || place < view.menu.length;
  if (byId("channel").selectedIndex !== (isListed ? place : -1)) byId("channel").selectedIndex = isListed ? place : -1;
  return isListed;
}
