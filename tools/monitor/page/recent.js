// The latest columns of a live stream.

import { linearAxis, timeAxis } from "./axes.js";
import { isSilent, makeColumn, rangeFor } from "./columns.js";

const nowS = () => performance.now() / 1000;
const maxColumns = 4000;
const blindAfterS = 2; // Without an answer, as in a hidden tab.

const gapOf = (from, to, isUnseen) => ({ from, to, isBlank: isUnseen, words: isUnseen ? "not watched" : "no audio" });

/** The end of an unseen gap may have been watched in vain. */
function gapsBefore({ startS, isUnseen, awaitedSinceS }, from) {
  if (!isUnseen || awaitedSinceS >= startS) return [gapOf(from, startS, isUnseen)];
  const watchedFromS = Math.max(from, awaitedSinceS);
  return [gapOf(from, watchedFromS, true), gapOf(watchedFromS, startS, false)];
}

export class Recent {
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

  /** A frame is overdue after so long. */
  get patienceS() {
    const { hop, rate_hz: rateHz } = this.layout.stream;
    return 1 + 2 * Math.max(this.messageS, hop / rateHz);
  }

  get isClipping() {
    return nowS() - this.clippedS < 3;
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
    for (const column of columns) {
      const { time_s: startS, duration_s: durationS, unseen, clipped } = column;
      if (this.isReopened && Math.abs(startS - this.newest?.startS) < durationS / 2) continue; // A slow stream's last.
      const isUnseen = unseen || (this.isReopened && startS > this.newest?.endS + durationS / 2);
      this.isReopened = false;
      if (startS < this.newest?.startS - 1) this.columns = []; // The node's clock was set back.
      const waitedS = nowS() - Math.max(this.blindUntilS, this.arrivedS);
      const awaitedSinceS = waitedS > this.patienceS ? startS + durationS - waitedS : startS;
      this.columns.push({ ...makeColumn(this.layout, column), gap: column.gap || isUnseen, isUnseen, awaitedSinceS });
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
    const quietS = nowS() - this.arrivedS;
    const isOverdue = quietS > this.patienceS;
    const time = timeAxis(this.newest.endS + (isOverdue ? quietS : 0), this.spanS);
    const columns = this.columns.filter((column) => column.endS > time.low);
    const gaps = this.columns.flatMap((column, at) =>
      column.gap && column.startS > time.low ? gapsBefore(column, this.columns[at - 1]?.endS ?? time.low) : []);
    const blindS = (nowS() - this.answeredS > blindAfterS ? nowS() : this.blindUntilS) - this.arrivedS;
    const isMissed = quietS - Math.max(0, blindS) > this.patienceS; // The wait begins anew when the page returns.
    const watchedFromS = isMissed ? this.newest.endS + Math.max(0, blindS) : time.high;
    if (isOverdue && blindS > 0) gaps.push(gapOf(this.newest.endS, watchedFromS, true));
    if (isMissed) gaps.push(gapOf(watchedFromS, time.high, false));
    return { time, columns, gaps, isOverdue, newest: this.newest, range: this.range(), isClipping: this.isClipping };
  }

  /** It widens at once, and narrows only after a while. */
  range() {
    const wanted = rangeFor(this.layout, this.columns);
    const [heldLow, heldHigh] = this.held ?? wanted;
    const isUrgent = isSilent(this.layout, this.columns) || wanted[1] > heldHigh;
    if (wanted[0] === heldLow && wanted[1] === heldHigh) this.suitedS = nowS();
    if (!this.held || isUrgent || nowS() - this.suitedS > 2) this.held = wanted;
    return linearAxis(...this.held);
  }
}
