// The events of one stream since it was opened, newest first.

import { element, setChildren } from "./dom.js";
import { briefHertz, clock, count, duration } from "./format.js";

const maxEvents = 100;

export const isOfEvents = (stream) => stream.port === "events";

export const eventText = ({ label, channel, low_hz: lowHz, high_hz: highHz }) =>
  [label, `channel ${channel}`, lowHz !== null && `${briefHertz(Math.round(lowHz))} to ${briefHertz(Math.round(highHz))} Hz`]
    .filter(Boolean).join(" · ");

/** It stands in for the Recent of a stream whose messages lie on no grid. */
export class EventLog {
  constructor(layout) {
    this.layout = layout;
    this.columns = [];
  }

  /** There is always something to show, if only that nothing has happened. */
  get newest() {
    return true;
  }

  reopen() {}

  add(columns) {
    for (const { event } of columns.filter((column) => column.event)) {
      const others = this.columns.filter(({ id, start_s: startS }) => id !== event.id || startS !== event.start_s);
      this.columns = [event, ...others].sort((one, other) => other.start_s - one.start_s).slice(0, maxEvents);
    }
  }

  moment() {
    return { events: this.columns, isOverdue: false };
  }
}

export function eventsView(layout) {
  const cellsOf = (event) => [
    clock(event.start_s),
    event.has_ended ? duration(event.end_s - event.start_s) : "under way",
    layout.valueText(event.peak),
    `${eventText(event)}${event.clip ? " · with a clip" : ""}`,
  ];
  const row = (tag, cells) => element("tr", {}, ...cells.map((text) => element(tag, {}, text)));
  const body = element("tbody");
  const titles = element("thead", {}, row("th", ["Start", "Length", "Peak", "What"]));
  return {
    panels: [{
      root: element("div", { className: "events" }, element("table", {}, titles, body)),
      draw: ({ events }) => setChildren(body, events.map(cellsOf), (cells) => row("td", cells)),
    }],
    menu: [],
    about: "those since this stream was opened",
    hasNoPace: true,
    headline: ({ events }) => {
      if (events.length === 0) return "No event yet";
      const open = events.filter((event) => !event.has_ended).length;
      return open > 0 ? `${count(open, "event")} under way` : `Latest at ${clock(events[0].start_s)}`;
    },
  };
}
