export const fixed = (value, digits = 1) =>
  Number.isFinite(value) ? Number(value.toFixed(digits)).toFixed(digits).replace("-", "−") : "–";

export const brief = (value, digits = 4) => String(Number(value.toPrecision(digits))).replace("-", "−");

export const hertz = (hz, binHz = 10) => `${fixed(hz, Math.max(0, -Math.floor(Math.log10(binHz / 2))))} Hz`;

export const briefHertz = (hz) => (hz >= 1000 ? `${brief(hz / 1000, 7)}k` : brief(hz, 7));

export const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;

export function duration(seconds) {
  if (seconds < 1) return `${brief(seconds * 1000, 3)} ms`;
  if (seconds < 120) return `${brief(seconds, 3)} s`;
  return seconds < 7200 ? `${brief(seconds / 60, 3)} min` : `${brief(seconds / 3600, 3)} h`;
}

export const clock = (unixSeconds) =>
  new Date(unixSeconds * 1000).toLocaleTimeString("en-GB", {
    hour: "2-digit", minute: "2-digit", second: "2-digit", fractionalSecondDigits: 2,
  });

export const timeOfDay = (unixSeconds) => new Date(unixSeconds * 1000).toLocaleTimeString("en-GB");

/** With the date, unless that is today. */
export function dayAndTime(unixSeconds) {
  const date = new Date(unixSeconds * 1000);
  const day = date.toLocaleDateString("en-GB", { day: "numeric", month: "short" });
  return date.toDateString() === new Date().toDateString() ? timeOfDay(unixSeconds) : `${day} ${timeOfDay(unixSeconds)}`;
}
