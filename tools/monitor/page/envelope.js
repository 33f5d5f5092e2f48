// The lowest and highest sample of audio over time.

import { linearAxis } from "./axes.js";
import { ink } from "./colours.js";
import { absenceAt, columnAt } from "./columns.js";
import { fixed } from "./format.js";
import { Plot } from "./plot.js";

function extremes({ values }, channel) {
  const mine = channel === null ? values : values.subarray(2 * channel, 2 * channel + 2);
  return [-Math.max(...mine.filter((_, at) => at % 2 === 0)), Math.max(...mine.filter((_, at) => at % 2 === 1))];
}

export class Envelope extends Plot {
  constructor(unit) {
    super("", 14);
    this.unit = unit;
  }

  draw(moment, { channel }) {
    const spans = moment.columns.map((column) => extremes(column, channel));
    const most = Math.max(0.001, ...spans.flat().map(Math.abs).filter(Number.isFinite));
    const decade = 10 ** Math.floor(Math.log10(most));
    const limit = decade * [1, 2, 5, 10].find((multiple) => multiple * decade >= most);
    this.begin();
    this.chart(moment.time, linearAxis(-limit, limit), this.unit, () => {
      moment.columns.forEach(({ startS, endS }, at) => {
        const [left, top] = [Math.floor(this.x(startS)), this.y(spans[at][1])];
        this.fill(ink.accent, left, top, Math.ceil(this.x(endS)) - left, Math.max(1, this.y(spans[at][0]) - top));
      });
      this.markTime(moment);
    });
    this.explain((across) => {
      const time = moment.time.value(across);
      const column = columnAt(moment, time);
      const range = column && extremes(column, channel).map((value) => fixed(value, 4)).join(" to ");
      return `${range ? `${range} ${this.unit}` : absenceAt(moment, time)}\n${moment.time.text(time)}`;
    });
  }
}
