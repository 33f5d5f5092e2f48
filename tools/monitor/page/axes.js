// An axis maps values to shares of its length, from 0 to 1, and offers ticks for a length in pixels. One of time
// also has the `text` of a readout.

import { brief, briefHertz, clock, timeOfDay } from "./format.js";

function steps(low, high, most, multiples = [1, 2, 5, 10]) {
  const least = (high - low) / Math.max(most, 1);
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * multiples.find((multiple) => multiple * decade >= least * 0.999);
  const values = [];
  for (let n = Math.ceil(low / step - 1e-9); n * step <= high + step * 1e-9; n++) values.push(n * step);
  return values;
}

export function linearAxis(low, high, label = brief) {
  return {
    key: `linear ${low} ${high}`, low, high, label,
    share: (value) => (value - low) / (high - low),
    value: (share) => low + share * (high - low),
    ticks: (most) => steps(low, high, most),
  };
}

/** Logarithmic well above `kneeHz` and linear well below it: 700 makes the mel scale. */
export function pitchAxis(low, high, kneeHz = 0) {
  const warped = linearAxis(Math.log(low + kneeHz), Math.log(high + kneeHz));
  const share = (hz) => warped.share(Math.log(hz + kneeHz));
  const ticks = (most) => {
    if (high < 8 * low) return steps(low, high, most / 2);
    const chosen = [];
    for (const multiple of [1, 2, 5]) {
      for (let hz = multiple * 10 ** Math.floor(Math.log10(low || 100)); hz <= high; hz *= 10) {
        const hasRoom = chosen.every((other) => Math.abs(share(other) - share(hz)) * most >= 0.7);
        if (hz >= low && hasRoom && hz > kneeHz / 10) chosen.push(hz);
      }
    }
    return chosen;
  };
  return {
    key: `pitch ${low} ${high}`, low, high, label: briefHertz, share, ticks,
    value: (at) => Math.exp(warped.value(at)) - kneeHz,
  };
}

export const angleAxis = (low, high) => ({
  ...linearAxis(low, high, (degrees) => `${degrees}°`),
  ticks: () => [0, 90, 180, 270, 360].filter((degrees) => degrees <= high),
});

/** The `spanS` seconds up to `endS`, labelled by how long before that they are. */
export function timeAxis(endS, spanS) {
  const [unitS, unit] = spanS > 300 ? [60, "min"] : [1, "s"];
  return {
    ...linearAxis(endS - spanS, endS),
    label: (time) => (time === endS ? "now" : `${brief((time - endS) / unitS, 3)} ${unit}`),
    ticks: (most) => steps(-spanS / unitS, 0, most).map((ago) => endS + ago * unitS),
    text: clock,
    onTheClock: () => ({
      ...linearAxis(endS - spanS, endS, timeOfDay),
      ticks: (most) => steps((endS - spanS) / unitS, endS / unitS, Math.min(most / 1.5, spanS / unitS)).map((at) => at * unitS),
      text: clock,
    }),
  };
}
