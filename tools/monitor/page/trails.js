// Each source's azimuth over time.

import { angleAxis } from "./axes.js";
import { absenceAt, columnAt } from "./columns.js";
import { Plot } from "./plot.js";
import { opacityOf, slotsOf, sourcesOf, sourceText } from "./sources.js";

const azimuths = angleAxis(-8, 368); // With room for a line at either end.

export class Trails extends Plot {
  constructor() {
    super("trails", 14);
  }

  draw(moment) {
    this.begin();
    this.chart(moment.time, azimuths, "azimuth", () => {
      this.trace(moment.columns);
      this.markTime(moment);
    });
    this.explain((across) => {
      const time = moment.time.value(across);
      const column = columnAt(moment, time);
      const texts = column ? sourcesOf(column).map(sourceText) : [absenceAt(moment, time)];
      return [...(texts.length > 0 ? texts : ["no source"]), moment.time.text(time)].join("\n");
    });
  }

  /** A line is broken at a gap, at a new id, and where it passes 0°. */
  trace(columns) {
    const paths = new Map(); // One for each look, so that a faded line does not darken where its parts meet.
    let before = [];
    for (const column of columns) {
      const slots = slotsOf(column);
      slots.forEach((source, slot) => {
        if (!source) return;
        const key = `${source.colour} ${source.isHeard}`;
        if (!paths.has(key)) paths.set(key, { source, path: new Path2D() });
        const { path } = paths.get(key);
        const last = before[slot];
        const isJoined = !column.gap && last?.id === source.id && Math.abs(last.azimuth - source.azimuth) < 180;
        path.moveTo(this.x(column.startS), this.y((isJoined ? last : source).azimuth));
        path.lineTo(this.x(column.endS), this.y(source.azimuth));
      });
      before = slots;
    }
    for (const { source, path } of paths.values()) {
      const style = { strokeStyle: source.colour, globalAlpha: opacityOf(source), lineWidth: 3, lineCap: "round" };
      Object.assign(this.context, style).stroke(path);
    }
    this.context.globalAlpha = 1;
  }
}
