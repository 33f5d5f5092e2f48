// One stream on show: fetches its columns, and draws its view.

import { getFrames, Refusal } from "./api.js";
import { byId, setText } from "./dom.js";
import { EventLog, isOfEvents } from "./events.js";
import { duration } from "./format.js";
import { Layout } from "./layout.js";
import { Recent } from "./recent.js";
import { makeView, showMenu } from "./views.js";

export function clearStage() {
  byId("panels").replaceChildren();
  for (const id of ["headline", "about", "waiting"]) setText(byId(id), "");
  byId("channel").hidden = byId("axis").hidden = true;
}

export class Stage {
  /** `query` names the node, the stream and the channel that the monitor is to select. */
  constructor(query) {
    this.query = query;
    this.cursor = {};
    this.refusal = "";
    clearStage();
  }

  async fetch() {
    try {
      this.take(await getFrames({ ...this.query, ...this.cursor }));
      this.refusal = "";
    } catch (error) {
      this.refusal = error instanceof Refusal ? error.message : "";
      throw error;
    }
  }

  take({ view, after, layout, columns, message_s: messageS }) {
    this.cursor = { view, after };
    if (layout) {
      // A restart or a reload that leaves the axes as they were leaves the columns too.
      const key = JSON.stringify({ ...layout.stream, revision: 0 });
      const Kind = isOfEvents(layout.stream) ? EventLog : Recent;
      if (key === this.key) this.recent.reopen();
      else Object.assign(this, { key, recent: new Kind(new Layout(layout)) });
    }
    this.recent.add(columns, messageS);
  }

  /** Gives the picture's Unix time, if there is one to keep. */
  pause() {
    if (!this.moment) return null;
    const { time } = this.moment;
    this.frozen = { ...this.moment, time: time?.onTheClock(), atS: Math.round(time?.high ?? Date.now() / 1000) };
    return this.frozen.atS;
  }

  resume() {
    this.frozen = null;
  }

  draw(choices) {
    if (!this.frozen && this.recent) {
      if (this.layout !== this.recent.layout) this.build();
      this.moment = this.recent.newest && this.recent.moment();
    }
    const { channel } = choices;
    const lacksChannel = this.view && !showMenu(this.view, channel);
    const moment = !lacksChannel && (this.frozen ?? this.moment);
    setText(byId("waiting"), moment ? "" : this.reasonToWait(lacksChannel && `channel number ${channel}`));
    byId("panels").classList.toggle("withheld", Boolean(lacksChannel));
    setText(byId("headline"), moment ? this.view.headline(moment, choices) : "");
    if (!this.view) return;
    byId("channel").hidden = this.view.menu.length <= 2 && !lacksChannel;
    if (!moment) return;
    byId("stage").classList.toggle("stale", moment.isOverdue);
    for (const panel of this.view.panels) panel.draw(moment, choices);
  }

  reasonToWait(missing) {
    if (missing) return `${this.query.stream} has no ${missing}. Choose another from the menu.`;
    const frameS = this.layout?.stream.hop / this.layout?.stream.rate_hz;
    return this.refusal || `Waiting for the first frame…${frameS > 2 ? ` One comes every ${duration(frameS)}.` : ""}`;
  }

  build() {
    this.layout = this.recent.layout;
    this.view = makeView(this.layout);
    byId("panels").replaceChildren(...this.view.panels.map((panel) => panel.root));
    setText(byId("about"), this.view.about);
    byId("axis").hidden = !this.view.hasAxisMenu;
  }
}
