// Rows over time, as colours: a spectrogram.

import { heat } from "./colours.js";
import { absenceAt, columnAt } from "./columns.js";
import { highestRow } from "./layout.js";
import { Plot } from "./plot.js";

const palette = new Uint32Array(heat.buffer);

export class Heatmap extends Plot {
  constructor(layout, className = "") {
    super(`heatmap ${className}`);
    this.layout = layout;
    this.sheet = document.createElement("canvas");
  }

  draw(moment, { isLinear }) {
    const { layout } = this;
    const axis = layout.rowAxis(isLinear);
    this.begin();
    const key = [axis.key, moment.range.key, this.box.width, this.box.height].join();
    if (key !== this.key) {
      Object.assign(this, { key, rows: layout.rowsByPixel(axis, this.box.height), strips: new WeakMap() });
      // On its side, so that a column's pixels are next to each other.
      this.image = new ImageData(this.box.height, this.box.width);
      Object.assign(this.sheet, { width: this.box.height, height: this.box.width });
    }
    this.chart(moment.time, axis, layout.axisTitle, () => {
      this.paint(moment);
      this.markTime(moment);
    });
    this.colourBar(moment.range, layout.unit || "strength");
    this.explain((across, up) => {
      const time = moment.time.value(across);
      const column = columnAt(moment, time);
      if (!column) return `${absenceAt(moment, time)}\n${moment.time.text(time)}`;
      const row = highestRow(column.values, this.rowsNear(this.rows, up));
      return `${layout.rowText(row)}   ${layout.valueText(column.values[row])}\n${moment.time.text(time)}`;
    });
  }

  /** A column's place in the palette for each pixel, from the bottom. */
  stripOf(column, range) {
    if (!this.strips.has(column)) {
      const strip = new Uint8ClampedArray(this.rows.length);
      this.rows.forEach((rows, y) => (strip[y] = 255 * range.share(column.values[highestRow(column.values, rows)])));
      this.strips.set(column, strip);
    }
    return this.strips.get(column);
  }

  paint({ columns, range }) {
    const { box, context } = this;
    const strips = new Array(box.width);
    let end = 0;
    columns.forEach((column, at) => {
      const start = Math.max(0, Math.floor(this.x(column.startS) - box.left));
      const first = Math.min(at === 0 || column.gap ? start : Math.min(start, end), box.width - 1);
      end = Math.min(box.width, Math.max(first + 1, Math.round(this.x(column.endS) - box.left)));
      const strip = this.stripOf(column, range);
      for (let x = first; x < end; x++) strips[x] = strips[x]?.map((level, y) => Math.max(level, strip[y])) ?? strip;
    });
    const pixels = new Uint32Array(this.image.data.buffer).fill(0);
    strips.forEach((strip, x) => {
      for (let y = 0; y < strip.length; y++) pixels[x * strip.length + y] = palette[strip[y]];
    });
    this.sheet.getContext("2d").putImageData(this.image, 0, 0);
    context.save();
    context.transform(0, -1, 1, 0, box.left, box.bottom);
    context.drawImage(this.sheet, 0, 0);
    context.restore();
  }
}
