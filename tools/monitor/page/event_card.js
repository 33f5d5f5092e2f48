// One stored event: what it was, its spectrogram, and its clip.

import { getStored, getStoredColumns } from "./api.js";
import { linearAxis } from "./axes.js";
import { isoOf, momentText } from "./calendar.js";
import { addressOf } from "./choices.js";
import { makeColumn, rangeFor } from "./columns.js";
import { element, setText } from "./dom.js";
import { eventText } from "./events.js";
import { brief, clock, duration, fixed } from "./format.js";
import { Heatmap } from "./heatmap.js";
import { Layout } from "./layout.js";
import { columnsOf, gapsOf } from "./stored_frames.js";

const highestPlainRateHz = 96000; // A clip of a higher rate is played slowly, so that ultrasound can be heard.
const retryMs = 2000;

let queue = Promise.resolve(); // Spectrograms are fetched one at a time.

/** Labelled in seconds from an event's start. */
function axisFrom(startS, low, high) {
  const offsets = linearAxis(low - startS, high - startS);
  return {
    ...linearAxis(low, high, (time) => `${brief(Number((time - startS).toFixed(4)))} s`),
    ticks: (most) => offsets.ticks(most).map((offset) => startS + offset),
    text: clock,
  };
}

async function ofClip({ id }) {
  const answer = await getStoredColumns("spectrogram", { event: id });
  const layout = new Layout(answer.layout);
  const columns = answer.columns.map((column) => makeColumn(layout, column));
  return columns.length > 0 && { layout, columns, gaps: [], period: [columns[0].startS, columns.at(-1).endS] };
}

/** From the quickest stored spectrum or bands that have frames of that time. */
async function ofFrames({ streams }, { start_s: startS, end_s: endS, channel }) {
  for (const stream of streams.filter((each) => each.has_frequencies).sort((one, other) => one.frame_s - other.frame_s)) {
    const marginS = Math.max(1, (endS - startS) / 4, stream.frame_s);
    const period = [startS - marginS, endS + marginS];
    const query = { stream: stream.name, from: isoOf(period[0]), to: isoOf(period[1]), columns: 400, values: "highest" };
    const plane = stream.channels.indexOf(String(channel));
    const answer = await getStoredColumns("frames", { ...query, channel: plane < 0 ? null : plane });
    const layout = new Layout(answer.layout);
    const [columns, whole] = columnsOf(layout, answer);
    if (whole) return { layout, columns, gaps: gapsOf(answer, columns), period, note: `No clip. This is ${stream.name}.` };
  }
  return null;
}

export class EventCard {
  constructor(store, stream, event) {
    const href = addressOf({ stream, span: "minute", at: isoOf(event.start_s) });
    const number = event.unit.startsWith("dB") ? fixed(event.peak) : brief(event.peak ?? NaN, 3);
    const peak = event.unit === "1" ? number : `${number} ${event.unit}`;
    this.note = element("small", {}, "Loading…");
    this.footer = element("div", { className: "controls" }, this.note);
    this.root = element("li", {},
      element("div", {}, element("a", { href }, momentText(event.start_s)), element("strong", {}, peak)),
      element("div", {}, element("small", {}, `${duration(event.end_s - event.start_s)} · ${eventText(event)}`)),
      this.footer);
    if (event.clip && store.serves_audio) this.footer.prepend(element("button", { onclick: () => this.play(event) }, "Play"));
    this.enqueue(store, event);
  }

  enqueue(store, event) {
    queue = queue.then(() => this.isDiscarded || this.load(store, event));
  }

  async load(store, event) {
    try {
      const picture = event.clip ? await ofClip(event) : await ofFrames(store, event);
      setText(this.note, picture ? picture.note ?? "" : "No spectrogram: give this stream a clip, or store a spectrum.");
      if (!picture) return;
      const { layout, columns, gaps, period } = picture;
      const [time, range] = [axisFrom(event.start_s, ...period), linearAxis(...rangeFor(layout, columns))];
      this.moment = { isStored: true, time, columns, gaps, range, marks: [event.start_s, event.end_s] };
      this.plot = new Heatmap(layout, "minor");
      this.footer.before(this.plot.root);
      window.dispatchEvent(new Event("repaint"));
    } catch (error) {
      setText(this.note, error.message);
      if (error.mayPass) setTimeout(() => this.enqueue(store, event), retryMs);
    }
  }

  async play(event) {
    try {
      await queue;
      const src = URL.createObjectURL(await getStored("clip", { event: event.id }, "blob"));
      this.audio = element("audio", { controls: true, autoplay: true, src });
      const save = element("a", { href: src, download: event.clip.split("/").at(-1) }, "Save");
      this.footer.replaceChildren(this.audio, save, this.note);
      if (this.plot?.layout.stream.rate_hz > highestPlainRateHz) {
        Object.assign(this.audio, { preservesPitch: false, defaultPlaybackRate: 0.1, playbackRate: 0.1 });
        setText(this.note, "Played at a tenth of its speed.");
      }
    } catch (error) {
      setText(this.note, error.message);
    }
  }

  draw(choices) {
    this.plot?.draw(this.moment, choices);
  }

  discard() {
    this.isDiscarded = true;
    this.root.remove();
    if (this.audio) URL.revokeObjectURL(this.audio.src);
  }
}
