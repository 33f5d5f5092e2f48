// A canvas with axes, and a readout under the pointer.

import { heatColour, ink } from "./colours.js";
import { element, setText } from "./dom.js";

export class Plot {
  /** The right margin has room for a colour bar, so that plots line up with a heat map. */
  constructor(className, rightMargin = 50) {
    this.rightMargin = rightMargin;
    this.canvas = element("canvas");
    this.readout = element("div", { className: "readout", hidden: true });
    this.root = element("div", { className: `plot ${className}` }, this.canvas, this.readout);
    this.context = this.canvas.getContext("2d");
    const follow = (event) =>
      Object.assign(this, { pointer: [event.offsetX, event.offsetY], reach: event.pointerType === "touch" ? 12 : 3 });
    this.canvas.addEventListener("pointermove", follow);
    this.canvas.addEventListener("pointerdown", follow);
    // A finger leaves as soon as it lifts, and hides the readout until then.
    this.canvas.addEventListener("pointerleave", (event) => event.pointerType === "touch" || (this.pointer = null));
    this.canvas.addEventListener("click", ({ offsetX, detail: clicks }) => {
      const share = (offsetX - this.box?.left) / this.box?.width;
      if (!this.across?.text || !(share >= 0 && share < 1)) return;
      const reachS = this.across.value(this.reach / this.box.width) - this.across.low;
      const detail = { time: this.across.value(share), reachS, isDouble: clicks === 2 };
      this.root.dispatchEvent(new CustomEvent("pick", { bubbles: true, detail }));
    });
  }

  /** Clears the canvas, and fits `box`, the area inside the axes, to it. */
  begin() {
    const { canvas, context } = this;
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    const [across, down] = [this.width, this.height].map((size) => Math.round(size * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.clearRect(0, 0, this.width, this.height);
    context.font = "11px system-ui, sans-serif";
    const [left, top, right, bottom] = [40, 22, this.width - this.rightMargin, this.height - 20];
    this.box = { left, top, right, bottom, width: Math.max(1, right - left), height: Math.max(1, bottom - top) };
  }

  x(value) {
    return this.box.left + this.across.share(value) * this.box.width;
  }

  y(value) {
    return this.box.bottom - this.up.share(value) * this.box.height;
  }

  text(text, x, y, align, colour = ink.label) {
    Object.assign(this.context, { fillStyle: colour, textAlign: align, textBaseline: "middle" }).fillText(text, x, y);
  }

  fill(colour, x, y, width, height) {
    Object.assign(this.context, { fillStyle: colour }).fillRect(x, y, width, height);
  }

  circle(center, radius, ...style) {
    this.context.beginPath();
    this.context.arc(...center, radius, 0, 2 * Math.PI);
    this.finishShape(...style);
  }

  polygon(points, ...style) {
    this.context.beginPath();
    for (const point of [...points, points[0]]) this.context.lineTo(...point);
    this.finishShape(...style);
  }

  finishShape(stroke, fill = "transparent", lineWidth = 1) {
    Object.assign(this.context, { strokeStyle: stroke, fillStyle: fill, lineWidth, lineJoin: "round" }).fill();
    this.context.stroke();
  }

  /** Draws the axes and their grid, then calls `paint` with everything outside them masked. */
  chart(across, up, upName, paint) {
    Object.assign(this, { across, up });
    const { box, context } = this;
    this.fill(ink.well, box.left, box.top, box.width, box.height);
    for (const value of across.ticks(box.width / 56)) {
      this.fill(ink.grid, Math.round(this.x(value) - 0.5), box.top, 1, box.height + 4);
      this.text(across.label(value), this.x(value), box.bottom + 13, "center");
    }
    for (const value of up.ticks(Math.max(5, box.height / 28))) {
      this.fill(ink.grid, box.left - 4, Math.round(this.y(value) - 0.5), box.width + 4, 1);
      this.text(up.label(value), box.left - 7, this.y(value), "right");
    }
    this.text(upName, upName.length > 4 ? 0 : box.left - 7, 7, upName.length > 4 ? "left" : "right", ink.text);
    context.save();
    context.beginPath();
    context.rect(box.left, box.top, box.width, box.height);
    context.clip();
    paint();
    context.restore();
  }

  /** In the right margin of a box. */
  colourBar(range, unit, { right, top, height } = this.box) {
    const gradient = this.context.createLinearGradient(0, top + height, 0, top);
    for (let stop = 0; stop <= 7; stop++) gradient.addColorStop(stop / 7, heatColour(stop / 7));
    this.fill(gradient, right + 7, top, 9, height);
    for (const value of range.ticks(Math.max(5, height / 30))) {
      this.text(range.label(value), right + 20, top + (1 - range.share(value)) * height, "left");
    }
    this.text(unit, right + this.rightMargin - 1, top - 15, "right", ink.text);
  }

  /** Hatches the gaps of a chart over time, however short, and marks clipping, partial columns and chosen times. */
  markTime({ gaps, columns, marks = [] }) {
    const { box, context } = this;
    for (const { from, to, words, isBlank } of gaps) {
      const left = Math.max(box.left, Math.min(this.x(from), this.x(to) - (isBlank ? 0 : 3)));
      const width = this.x(to) - left;
      if (isBlank) {
        this.fill(ink.well, left + 2, box.top, Math.max(0, width - 4), box.height); // A thin neighbour stays in sight.
        if (width > 7 * words.length) this.text(words, left + width / 2, box.top + 14, "center");
        continue;
      }
      context.save();
      context.beginPath();
      context.rect(left, box.top, width, box.height);
      context.clip();
      this.fill(width < 8 ? ink.label : ink.gap, left, box.top, width, box.height);
      context.beginPath();
      for (let x = left - box.height; x < left + width; x += 9) {
        context.moveTo(x, box.bottom);
        context.lineTo(x + box.height, box.top);
      }
      Object.assign(context, { strokeStyle: ink.hatch, lineWidth: 1 }).stroke();
      context.restore();
      if (width > 7 * words.length) this.text(words, left + width / 2, box.top + 14, "center", ink.text);
    }
    for (const { startS, endS, clipped, isPartial } of columns) {
      const [left, width] = [this.x(startS), Math.max(2, this.x(endS) - this.x(startS))];
      if (clipped) this.fill(ink.bad, left, box.top, width, 4);
      if (isPartial) this.fill(ink.warn, left, box.bottom - 4, width, 4);
    }
    for (const time of marks) this.fill(ink.mark, Math.round(this.x(time)), box.top, 1, box.height);
  }

  /** The rows within the pointer's reach, as [first, last], since a tone may be one pixel wide. Bands are wider. */
  rowsNear(rowsByPixel, share) {
    const [pixel, reach] = [Math.floor(share * rowsByPixel.length), this.layout.isBands ? 0 : this.reach];
    return [rowsByPixel[Math.max(0, pixel - reach)][0], rowsByPixel[Math.min(rowsByPixel.length - 1, pixel + reach)][1]];
  }

  /** `describe` takes the pointer's shares of the box, from the left and the bottom, and gives a text or nothing. */
  explain(describe) {
    const { box, readout } = this;
    const [x, y] = this.pointer ?? [-1, -1];
    const isInside = x >= box.left && x < box.right && y > box.top && y <= box.bottom;
    const text = isInside && describe((x - box.left) / box.width, (box.bottom - y) / box.height);
    readout.hidden = !text;
    if (!text) return;
    this.fill("#ffffff50", x, box.top, 1, box.height);
    this.fill("#ffffff50", box.left, y, box.width, 1);
    setText(readout, text);
    const left = x + 14 + readout.offsetWidth > this.width ? x - 14 - readout.offsetWidth : x + 14;
    readout.style.left = `${Math.max(0, left)}px`;
    readout.style.top = `${Math.max(0, y - 12 - readout.offsetHeight)}px`;
  }
}
