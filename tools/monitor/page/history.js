// The columns that are on show, and the range of values that suits them.

import { linearAxis, timeAxis } from "./axes.js";

const nowS = () => performance.now() / 1000;
const maxColumns = 4000;
const imageDepthDb = 20;
const blindAfterS = 2; // Without an answer, as in a hidden tab.

export class History {
  constructor(layout) {
    this.layout = layout;
    this.columns = [];
    this.messageS = 0;
    this.arrivedS = 0;
    this.answeredS = nowS();
    this.blindUntilS = 0; // The page was not watching for some time before this.
    this.clippedS = -Infinity;
  }

  get newest() {
    return this.columns.at(-1);
  }

  get spanS() {
    const { hop, rate_hz: rateHz } = this.layout.stream;
    return Math.max(10, (60 * hop) / rateHz, 3 * this.messageS);
  }

  get isClipping() {
    return nowS() - this.clippedS < 3;
  }

  /** Every lane is kept in sight, but the least of many bins lies far below their noise. */
  floorOf(sorted) {
    return sorted[this.layout.edges.length === 0 || this.layout.isImage ? 0 : sorted.length >> 2];
  }

  /** The monitor has begun the view anew, and kept nothing meanwhile. */
  reopen() {
    this.blindUntilS = nowS();
    this.isReopened = true;
  }

  add(columns, messageS) {
    if (nowS() - this.answeredS > blindAfterS) this.blindUntilS = nowS();
    this.answeredS = nowS();
    this.messageS = Math.max(this.messageS, messageS);
    for (const { time_s: startS, duration_s: durationS, gap: isLost, unseen, clipped, peak, values } of columns) {
      if (this.isReopened && Math.abs(startS - this.newest?.startS) < durationS / 2) continue; // A slow stream's last.
      const isUnseen = unseen || (this.isReopened && startS > this.newest?.endS + durationS / 2);
      const gap = isLost || isUnseen;
      this.isReopened = false;
      if (startS < this.newest?.startS - 1) this.columns = []; // The node's clock was set back.
      const shown = values.map(this.layout.convert);
      const sorted = shown.filter(Number.isFinite).sort();
      const [low, high] = [this.floorOf(sorted) ?? 0, sorted.at(-1) ?? 0];
      const isFlat = sorted.length > 1 && sorted[0] === high;
      this.columns.push({ startS, endS: startS + durationS, gap, isUnseen, clipped, peak, values: shown, low, high, isFlat });
      this.arrivedS = nowS();
      if (clipped) this.clippedS = nowS();
    }
    const oldestS = this.newest?.endS - this.spanS;
    const first = this.columns.findIndex((column) => column.endS > oldestS);
    this.columns.splice(0, Math.max(first, this.columns.length - (this.layout.isImage ? 1 : maxColumns)));
  }

  /** What to draw now. It does not change, so a pause can keep it. */
  moment() {
    // Time moves with the frames, and by itself only once they are overdue.
    const { hop, rate_hz: rateHz } = this.layout.stream;
    const quietS = nowS() - this.arrivedS;
    const isOverdue = quietS > 1 + 2 * Math.max(this.messageS, hop / rateHz);
    const time = timeAxis(this.newest.endS + (isOverdue ? quietS : 0), this.spanS);
    const columns = this.columns.filter((column) => column.endS > time.low);
    const gaps = this.columns.flatMap((column, at) =>
      column.gap && column.startS > time.low ? [[this.columns[at - 1]?.endS ?? time.low, column.startS, column.isUnseen]] : []);
    const blindS = (nowS() - this.answeredS > blindAfterS ? nowS() : this.blindUntilS) - this.arrivedS;
    const watchedFromS = this.newest.endS + Math.max(0, blindS);
    if (isOverdue && blindS > 0) gaps.push([this.newest.endS, watchedFromS, true]);
    if (isOverdue && watchedFromS < time.high) gaps.push([watchedFromS, time.high, false]);
    return { time, columns, gaps, isOverdue, newest: this.newest, range: this.range(), isClipping: this.isClipping };
  }

  /** From the noise to the highest peak in round numbers. It widens at once, and narrows only after a while. */
  range() {
    const { isDecibels, isAngle, isImage } = this.layout;
    const highest = Math.max(...this.columns.map((column) => column.high));
    const lows = Float32Array.from(this.columns, (column) => column.low).sort();
    const step = isDecibels ? 10 : isAngle ? 0.2 : 1;
    const high = step * Math.ceil(highest / step + (isDecibels ? 0.1 : 0));
    const floor = step * Math.floor(this.floorOf(lows) / step - (isDecibels ? 0.3 : 0));
    let wanted = [Math.min(floor, high - step), high];
    if (isDecibels) wanted = high - floor < 40 ? [floor - 10, floor + 30] : [Math.max(floor, high - 120), high];
    const isSilent = this.layout.edges.length > 0 && this.columns.every((column) => column.isFlat);
    if (isSilent) wanted = [highest, highest + 10 * step];
    if (isAngle) wanted = [0, Math.min(1, Math.max(high, step))];
    if (isImage) {
      const top = 2 * Math.ceil(highest / 2) + (highest > lows[0] ? 0 : imageDepthDb); // So that silence is dark.
      wanted = [top - imageDepthDb, top];
    }

    const [heldLow, heldHigh] = this.held ?? wanted;
    if (wanted[0] === heldLow && wanted[1] === heldHigh) this.suitedS = nowS();
    if (!this.held || isSilent || wanted[1] > heldHigh || nowS() - this.suitedS > 2) this.held = wanted;
    return linearAxis(...this.held);
  }
}

export const columnAt = ({ columns, gaps }, time) =>
  gaps.some(([from, to]) => time > from && time < to) || time < columns[0]?.startS
    ? undefined
    : columns.find((column) => column.endS >= time);

/** Why a time has no column. */
export const absenceAt = ({ gaps }, time) =>
  gaps.some(([from, to, isUnseen]) => !isUnseen && time > from && time < to) ? "no audio" : "not watched";
