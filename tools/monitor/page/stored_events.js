// A period of a stored stream's events: how many there were over time, and a page of their list.

import { getStored } from "./api.js";
import { linearAxis } from "./axes.js";
import { calendarAxis, stretchText } from "./calendar.js";
import { choose, chosen } from "./choices.js";
import { ink } from "./colours.js";
import { absenceAt, columnAt } from "./columns.js";
import { byId, element, setChildren, setText, setValue } from "./dom.js";
import { EventCard } from "./event_card.js";
import { count, duration } from "./format.js";
import { Plot } from "./plot.js";
import { hatchedGaps, lengthText, listGaps } from "./stored_gaps.js";

const barsS = { minute: 1, hour: 60, day: 1800, month: 21600 };

class Counts extends Plot {
  draw(moment) {
    const most = Math.max(4, ...moment.columns.map((bar) => bar.events));
    const axis = linearAxis(0, 1.05 * most);
    this.begin();
    this.chart(moment.time, { ...axis, ticks: () => axis.ticks(4).filter(Number.isInteger) }, "events", () => {
      this.markTime({ ...moment, columns: [] });
      for (const { startS, endS, events } of moment.columns) {
        const height = events > 0 ? Math.max(2, this.box.bottom - this.y(events)) : 0;
        this.fill(ink.accent, this.x(startS), this.box.bottom - height, Math.max(1, this.x(endS) - this.x(startS) - 1), height);
      }
      this.markTime({ ...moment, gaps: [] });
    });
    this.explain((across) => {
      const time = moment.time.value(across);
      const bar = columnAt(moment, time);
      if (!bar) return absenceAt(moment, time);
      return `${count(bar.events, "event")} in ${lengthText(bar.heardS)} of audio\n${stretchText(bar.startS, bar.endS)}`;
    });
  }
}

const counts = new Counts("minor", 14);
let cards = new Map(); // By event, so that a refresh leaves a clip playing.

function barsOf({ counts: each, heard_s: heardS, step_s: stepS }, [start], span) {
  const bars = [];
  each.forEach((events, at) => {
    const index = Math.floor(((at + 0.5) * stepS) / barsS[span]);
    const startS = start + index * barsS[span];
    const bar = (bars[index] ??= { startS, endS: startS + barsS[span], events: 0, heardS: 0, lacksAudio: false });
    bar.events += events;
    bar.heardS += heardS[at];
    bar.lacksAudio ||= heardS[at] < stepS;
    bar.isPartial = bar.lacksAudio && bar.heardS > 0;
  });
  return bars;
}

/** The stretches of bars in which nothing was listening. */
function holesOf(bars) {
  const holes = [];
  for (const { startS, endS } of bars.filter((bar) => bar.heardS === 0 && bar.events === 0)) {
    if (holes.at(-1)?.to === startS) holes.at(-1).to = endS;
    else holes.push({ from: startS, to: endS, isBlank: true, words: "nothing stored" });
  }
  return holes;
}

/** A choice stays in its menu, though no event of this period has it. */
function showFilter(id, anyText, options) {
  const isListed = !chosen[id] || options.some(([value]) => value === chosen[id]);
  const items = [["", anyText], ...options, ...(isListed ? [] : [[chosen[id], `${chosen[id]} (0)`]])];
  setChildren(byId(id), items, ([value, text]) => element("option", { value }, text));
  setValue(byId(id), chosen[id] ?? "");
  return items.length;
}

function showPages({ page, pages }) {
  const [previous, place, next] = byId("pages").children;
  setText(place, `Page ${page} of ${pages}`);
  Object.assign(previous, { disabled: page <= 1, onclick: () => choose({ page: String(page - 1) }) });
  Object.assign(next, { disabled: page >= pages, onclick: () => choose({ page: String(page + 1) }) });
}

export const clearCards = () => showCards(null, "", []);

function showCards(store, stream, events) {
  const earlier = cards;
  cards = new Map(events.map((event) => {
    const key = JSON.stringify(event);
    return [key, earlier.get(key) ?? new EventCard(store, stream, event)];
  }));
  for (const [key, card] of earlier) if (!cards.has(key)) card.discard();
  [...cards.values()].forEach(({ root }, at) => {
    if (byId("events").children[at] !== root) byId("events").insertBefore(root, byId("events").children[at] ?? null);
  });
}

export async function fetchEvents({ store, stream, query, period, span, atS }) {
  const answer = await getStored("events", query);
  const labels = Object.entries(answer.labels).map(([label, number]) => [label, `${label} (${number})`]);
  byId("label").hidden = showFilter("label", "Any label", labels) < 2;
  const channels = showFilter("channel", "Any channel", answer.channels.map((number) => [`${number}`, `Channel ${number}`]));
  const choices = { isLinear: chosen.axis !== "log" };
  setValue(byId("axis"), choices.isLinear ? "linear" : "log");
  listGaps(answer.gaps);
  showPages(answer);
  showCards(store, stream.name, answer.events);

  const columns = barsOf(answer, period, span);
  const gaps = [...holesOf(columns), ...hatchedGaps(answer.gaps, answer.step_s)];
  const moment = { isStored: true, time: calendarAxis(...period), columns, gaps, marks: [atS] };
  const heardS = answer.heard_s.reduce((sum, seconds) => sum + seconds);
  const all = `${answer.all.toLocaleString("en")} event${answer.all === 1 ? "" : "s"}`;
  const isMuted = !store.serves_audio && answer.events.some((event) => event.clip);
  return {
    headline: answer.passed < answer.all ? `${answer.passed.toLocaleString("en")} of ${all}` : all,
    about: [`a bar for each ${duration(barsS[span])}`, `${lengthText(heardS)} of audio`,
      isMuted && "to play clips, start the monitor with --clips"].filter(Boolean).join(" · "),
    notice: heardS === 0 && answer.all === 0 ? `No audio of this ${span} was analysed, or its rows have been removed.` : "",
    parts: ["gaps", "csv", "filter", "events", answer.passed > 0 && "axis", answer.pages > 1 && "pages",
      (channels > 2 || chosen.channel) && "channel"],
    panels: [counts],
    paint: () => {
      counts.draw(moment);
      for (const card of cards.values()) card.draw(choices);
    },
  };
}
