// The newest column against frequency, as a curve or as bars, over the highest of the last seconds or of a stored period.

import { heatColour, ink } from "./colours.js";
import { lately } from "./columns.js";
import { highestRow } from "./layout.js";
import { Plot } from "./plot.js";

const holdS = 3;

function heldValues(moment) {
  const held = moment.newest.values.slice();
  for (const { values } of moment.isStored ? moment.columns : lately(moment, holdS)) {
    for (let row = 0; row < held.length; row++) if (values[row] > held[row]) held[row] = values[row];
  }
  return held;
}

export class Spectrum extends Plot {
  constructor(layout, className = "") {
    super(`now ${className}`);
    this.layout = layout;
  }

  draw(moment, { isLinear }) {
    const { layout } = this;
    const [axis, { values }, held] = [layout.rowAxis(isLinear), moment.newest, (moment.held ??= heldValues(moment))];
    this.begin();
    this.chart(axis, moment.range, layout.unit, () =>
      layout.isBands ? this.paintBars(values, held) : this.paintCurves(values, held));
    this.text(layout.isFrequency ? "Hz" : "", this.width - 1, this.box.bottom + 13, "right", ink.text);
    this.explain((across) => {
      const row = highestRow(values, this.rowsNear(layout.rowsByPixel(axis, this.box.width), across));
      return `${layout.rowText(row)}   ${layout.valueText(values[row])}`;
    });
  }

  paintBars(values, held) {
    values.forEach((value, row) => {
      const [left, right] = [this.x(this.layout.bounds[row]), this.x(this.layout.bounds[row + 1])];
      const space = Math.min(2, (right - left) / 8);
      const [x, width] = [left + space, right - left - 2 * space];
      const height = Math.max(0, this.box.bottom - this.y(value));
      this.fill(heatColour(0.25 + 0.7 * this.up.share(value)), x, this.y(value), width, height);
      this.fill(ink.label, x, this.y(held[row]) - 2, width, 2);
    });
  }

  paintCurves(values, held) {
    const { box, context } = this;
    const trace = (curve, colour) => {
      context.beginPath();
      context.moveTo(box.left - 9, box.bottom + 9);
      curve.forEach((value, row) => {
        const y = Math.min(this.y(value), box.bottom + 9);
        if (row === 0) context.lineTo(box.left - 9, y);
        context.lineTo(Math.max(this.x(this.layout.rowCenter(row)), box.left - 9), y);
        if (row === curve.length - 1) context.lineTo(box.right + 9, y);
      });
      context.lineTo(box.right + 9, box.bottom + 9);
      Object.assign(context, { strokeStyle: colour, lineWidth: 1, lineJoin: "round" }).stroke();
    };
    trace(held, ink.held);
    trace(values, ink.accent);
    Object.assign(context, { fillStyle: ink.wash }).fill();
  }
}
