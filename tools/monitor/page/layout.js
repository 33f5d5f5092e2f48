// What a stream's thinned values mean: their unit, and where on the last axis each row lies.

import { angleAxis, linearAxis, pitchAxis } from "./axes.js";
import { brief, briefHertz, fixed, hertz } from "./format.js";

const shown = (unit) => (unit === "1" ? "" : unit);

/** Linear spectra are shown in decibels too. A sensor's also gives the way back, for reading a value. */
function scaleOf({ axes, unit, dtype, weighting = "Z" }) {
  const decibels = (factor, name) => [name, (value) => Math.max(-200, factor * Math.log10(Math.max(value, 0)))];
  const last = axes.at(-1);
  if (last.name === "frequency") {
    if (unit === "FS" || unit === "FS^2") return decibels(unit === "FS" ? 20 : 10, "dBFS");
    if (unit === "FS/sqrt(Hz)" || unit === "FS^2/Hz") return decibels(unit === "FS^2/Hz" ? 10 : 20, "dBFS/Hz");
    if (/^\(?(g|m\/s\^2|mm\/s|um|V|Pa)($|[)^/])/.test(unit)) {
      const factor = /[^s]\^2/.test(unit) ? 10 : 20;
      return [...decibels(factor, `dB re 1 ${unit}`), (db) => 10 ** (db / factor)];
    }
    if (unit === "magnitude" || dtype === "<c8") return decibels(20, "dB");
    if (unit === "power") return decibels(10, "dB");
    if (unit === "1") return ["log10", (value) => Math.max(-20, Math.log10(value))]; // Power or magnitude: none says.
  }
  return [weighting === "Z" || last.units ? shown(unit) : `${unit} (${weighting})`, (value) => value];
}

export const placeOn = ({ values, first = 0, step = 1 }, index) => values?.[index] ?? first + index * step;

export class Layout {
  constructor({ stream, edges, y_edges: yEdges, band_names: bandNames, isStored = false }) {
    this.isStored = isStored;
    this.stream = stream;
    this.edges = edges;
    this.yEdges = yEdges;
    this.bandNames = bandNames;
    this.isImage = yEdges.length > 0;
    [this.unit, this.convert, this.linearOf] = scaleOf(stream);
    this.isDecibels = this.unit.startsWith("dB");
    this.axis = stream.axes.at(-1);
    this.isAngle = this.axis.name === "azimuth";
    this.isFrequency = this.axis.name === "frequency";
    this.isBands = this.axis.scale === "log";
    this.axisTitle = this.isFrequency ? "Hz" : this.axis.name;
    this.bounds = edges.map((bin) => this.startOf(bin));
  }

  centerOf(bin) {
    return placeOn(this.axis, bin);
  }

  startOf(bin) {
    const centers = this.axis.values;
    if (!centers) return Math.max(this.isFrequency ? 0 : -Infinity, this.centerOf(bin - 0.5));
    if (centers.length === 1) {
      return this.isFrequency ? centers[0] * 2 ** (bin - 0.5) : centers[0] + (this.isAngle ? 360 : 1) * (bin - 0.5);
    }
    const below = Math.min(Math.max(bin - 1, 0), centers.length - 2);
    const [low, high, share] = [centers[below], centers[below + 1], bin - 0.5 - below];
    return this.isBands ? low * (high / low) ** share : low + (high - low) * share;
  }

  rowAxis(isLinear) {
    const [low, high] = [this.bounds[0], this.bounds.at(-1)];
    if (this.isAngle) return angleAxis(low, high);
    if (!this.isFrequency) return linearAxis(low, high);
    if (this.isBands) return pitchAxis(low, high);
    if (this.axis.scale === "mel") return pitchAxis(Math.max(low, 0), high, 700);
    if (isLinear || this.bounds.length < 4) return linearAxis(low, high, briefHertz);
    return pitchAxis(Math.max(low || this.bounds[1], Math.min(20, high / 1000)), high);
  }

  /** The rows that each of so many pixels covers, as [first, last]. */
  rowsByPixel(axis, pixels) {
    let row = 0;
    const advance = (share) => {
      while (row < this.bounds.length - 2 && this.bounds[row + 1] <= axis.value(share)) row++;
      return row;
    };
    return Array.from({ length: pixels }, (_, pixel) => [advance(pixel / pixels), advance((pixel + 0.999) / pixels)]);
  }

  rowCenter(row) {
    return (this.centerOf(this.edges[row]) + this.centerOf(this.edges[row + 1] - 1)) / 2;
  }

  rowText(row) {
    return this.binText((this.edges[row] + this.edges[row + 1] - 1) / 2);
  }

  /** A band goes by its nominal frequency. */
  binText(bin) {
    if (this.bandNames) return `${this.bandNames[Math.round(bin)]} Hz`;
    const place = (this.centerOf(Math.floor(bin)) + this.centerOf(Math.ceil(bin))) / 2;
    if (this.isFrequency) return hertz(place, this.axis.step);
    return this.isAngle ? `${fixed(place)}°` : `${this.axis.name} ${brief(place)} ${this.axis.unit ?? ""}`.trim();
  }

  /** Each metric has its own. */
  unitOf(lane) {
    const { units } = this.axis;
    return units ? shown(units[lane % units.length]) : this.unit;
  }

  valueText(value, lane = 0) {
    if (this.linearOf) return `${brief(this.linearOf(value), 3)} ${this.stream.unit}`;
    const unit = this.unitOf(lane);
    const isMeasure = this.axis.units && Number.isFinite(value);
    return `${unit.startsWith("dB") ? fixed(value) : isMeasure ? brief(value, 3) : fixed(value, 2)} ${unit}`.trim();
  }
}

/** The row of [first, last] that has the highest value. */
export function highestRow(values, [first, last]) {
  let best = first;
  for (let row = first + 1; row <= last; row++) if (values[row] > values[best]) best = row;
  return best;
}
