// Minutes, hours, days and months of the browser's time zone. Times are Unix seconds.

import { linearAxis } from "./axes.js";
import { count, timeOfDay } from "./format.js";

export const spans = ["minute", "hour", "day", "month"];
const lengthsS = { minute: 60, hour: 3600 };
const tickStepsS = [5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200];

const dateOf = (time) => new Date(time * 1000);
const localOf = (time) => time - 60 * dateOf(time).getTimezoneOffset();
const dateText = (time, parts) => dateOf(time).toLocaleDateString("en-GB", parts);
const dayText = (time) => dateText(time, { day: "numeric", month: "short" });
const minuteText = (time) => timeOfDay(time).slice(0, 5);

export const isoOf = (time) => new Date(Math.round(time * 1000)).toISOString().replace(".000", "");
/** An address turns the plus of an offset into a space. */
export const timeOf = (iso = "") => Date.parse(iso.replace(/(:[\d.]+) (\d\d:?\d\d)$/, "$1+$2")) / 1000;
/** As a field for a date and a time takes it. */
export const fieldOf = (time) => isoOf(Math.floor(localOf(time))).slice(0, -1);

/** The same place in the span so many later. */
export function shift(time, span, steps) {
  if (lengthsS[span]) return time + steps * lengthsS[span];
  const date = dateOf(time);
  if (span === "day") return date.setDate(date.getDate() + steps) / 1000;
  return date.setMonth(date.getMonth() + steps, Math.min(date.getDate(), 28)) / 1000;
}

/** The start and end of the one that holds a time. */
export function periodAt(time, span) {
  if (lengthsS[span]) {
    const start = Math.floor(time) - (((Math.floor(localOf(time)) % lengthsS[span]) + lengthsS[span]) % lengthsS[span]);
    return [start, start + lengthsS[span]];
  }
  const date = dateOf(time);
  const [year, month, day] = [date.getFullYear(), date.getMonth(), date.getDate()];
  return [0, 1].map((next) => (span === "day" ? new Date(year, month, day + next) : new Date(year, month + next)) / 1000);
}

export function periodText([start, end], span) {
  if (span === "month") return dateText(start, { month: "long", year: "numeric" });
  const day = dateText(start, { weekday: "short", day: "numeric", month: "short", year: "numeric" });
  if (span === "day") return day;
  // Where the clocks change, an hour may come twice.
  const isNearChange = localOf(end + 3600) - localOf(start - 3600) !== end - start + 7200;
  const zoneText = (time) => dateText(time, { timeZoneName: "short" }).split(" ").at(-1);
  const text = (time) => (isNearChange ? `${minuteText(time)} ${zoneText(time)}` : minuteText(time));
  return `${day}, ${text(start)} to ${text(end)}`;
}

export const momentText = (time) => `${dayText(time)} ${timeOfDay(time)}`;

export function stretchText(start, end) {
  const [from, to] = [start, end].map((time) => momentText(Math.round(time)));
  return from === to ? from : `${from} to ${dayText(start) === dayText(end) ? timeOfDay(Math.round(end)) : to}`;
}

export const longDuration = (seconds) => count(Number((seconds / 86400).toPrecision(3)), "day");

/** With ticks on round local times. */
export function calendarAxis(low, high) {
  const ticks = (most) => {
    const leastS = (high - low) / Math.max(1, most / (high - low > 60 ? 1 : 1.4));
    const stepS = tickStepsS.find((step) => step >= leastS) ?? 86400;
    const every = [1, 2, 5, 10].find((days) => days * 86400 >= leastS) ?? 15;
    const times = [];
    for (let time = low; time < high; time += Math.min(stepS, 900)) if (localOf(time) % stepS === 0) times.push(time);
    return stepS < 86400 ? times : times.filter((_, at) => at % every === 0);
  };
  const label = high - low > 2 * 86400 ? dayText : high - low > 60 ? minuteText : timeOfDay;
  return { ...linearAxis(low, high, label), ticks, text: momentText };
}
