// A line over time for each channel or template.

import { linearAxis } from "./axes.js";
import { lineColour } from "./colours.js";
import { absenceAt, columnAt } from "./columns.js";
import { Plot } from "./plot.js";

/** What suits a lane, and all that have its unit. */
export function rangeOf(layout, moment, lane) {
  if (!layout.axis.units) return moment.range;
  const unit = layout.unitOf(lane);
  moment.ranges ??= new Map();
  if (!moment.ranges.has(unit)) {
    const alike = [...moment.newest.values.keys()].filter((at) => layout.unitOf(at) === unit);
    const values = [moment.newest, ...moment.columns].flatMap((column) => alike.map((at) => column.values[at]));
    const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((one, other) => pick(one, other)));
    const isDecibels = unit.startsWith("dB");
    const step = isDecibels ? 10 : 10 ** Math.floor(Math.log10(high || 1));
    const top = step * (Math.floor(high / step) + 1);
    moment.ranges.set(unit, linearAxis(isDecibels ? Math.max(top - 120, step * Math.floor(low / step - 0.3)) : 0, top));
  }
  return moment.ranges.get(unit);
}

export class Lines extends Plot {
  constructor(layout, names, axis, className = "") {
    super(className, 14);
    Object.assign(this, { layout, names, axis });
  }

  draw(moment, { channel }) {
    const { layout, names } = this;
    const unit = layout.unitOf(channel ?? 0); // One axis serves one unit.
    const lanes = channel === null ? [...names.keys()].filter((lane) => layout.unitOf(lane) === unit) : [channel];
    this.begin();
    this.chart(moment.time, this.axis ?? rangeOf(layout, moment, lanes[0]), unit || (this.axis ? "score" : "value"), () => {
      for (const lane of lanes) this.trace(moment.columns, lane);
      this.markTime(moment);
    });
    this.explain((across) => {
      const time = moment.time.value(across);
      const values = columnAt(moment, time)?.values;
      const highest = values && [...lanes].sort((one, other) => values[other] - values[one]).slice(0, 6);
      const texts = highest?.map((lane) => `${names[lane]}   ${layout.valueText(values[lane], lane)}`) ?? [absenceAt(moment, time)];
      return [...texts, moment.time.text(time)].join("\n");
    });
  }

  /** In steps where they are wide enough to see, since a value stands for its whole interval. */
  trace(columns, lane) {
    const { context } = this;
    context.beginPath();
    for (const { startS, endS, gap, values } of columns) {
      const [left, right, y] = [this.x(startS), this.x(endS), Math.min(this.y(values[lane]), this.box.bottom - 1)];
      if (gap) context.moveTo(left, y);
      if (right - left > 4) context.lineTo(left, y);
      context.lineTo(right, y);
    }
    Object.assign(context, { strokeStyle: lineColour(lane), lineWidth: 1.5, lineJoin: "round", lineCap: "round" }).stroke();
  }
}
