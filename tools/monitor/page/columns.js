// Columns over time, live or stored. A view draws a "moment": its `columns` on a `time` axis, with the `gaps` between
// them, the `range` of values that suits them, and the `newest` column or the one that stands for it.

const imageDepthDb = 20;

/** Every lane is kept in sight, but the least of many bins lies far below their noise. */
const floorOf = (layout, sorted) => sorted[layout.edges.length === 0 || layout.isImage ? 0 : sorted.length >> 2];

/** From one that the monitor sent. */
export function makeColumn(layout, { time_s: startS, duration_s: durationS, gap, clipped, peak, values }) {
  const shown = values.map(layout.convert);
  const sorted = shown.slice().sort();
  const finite = sorted.subarray(sorted.findIndex(Number.isFinite), sorted.findLastIndex(Number.isFinite) + 1);
  const [low, high] = [floorOf(layout, finite) ?? 0, finite.at(-1) ?? 0];
  const isFlat = finite.length > 1 && finite[0] === high;
  return { startS, endS: startS + durationS, gap, clipped, peak, values: shown, low, high, isFlat };
}

export const isSilent = (layout, columns) => layout.edges.length > 0 && columns.every((column) => column.isFlat);

/** From the noise to the highest peak, in round numbers. */
export function rangeFor(layout, columns) {
  const { isDecibels, isAngle, isImage } = layout;
  const highest = Math.max(...columns.map((column) => column.high));
  const lows = Float32Array.from(columns, (column) => column.low).sort();
  const step = isDecibels ? 10 : isAngle ? 0.2 : 1;
  const high = step * Math.ceil(highest / step + (isDecibels ? 0.1 : 0));
  const floor = step * Math.floor(floorOf(layout, lows) / step - (isDecibels ? 0.3 : 0));
  if (isImage) {
    const top = 2 * Math.ceil(highest / 2) + (highest > lows[0] ? 0 : imageDepthDb); // So that silence is dark.
    return [top - imageDepthDb, top];
  }
  if (isAngle) return [0, Math.min(1, Math.max(high, step))];
  if (isSilent(layout, columns)) return [highest, highest + 10 * step];
  if (isDecibels) return high - floor < 40 ? [floor - 10, floor + 30] : [Math.max(floor, high - 120), high];
  return [Math.min(floor, high - step), high];
}

/** The newest column and, on a live page, those of the seconds before it. */
export const lately = ({ columns, newest, isStored }, seconds) =>
  [newest, ...columns.filter((column) => !isStored && column.endS > newest.endS - seconds)];

/** A gap is {from, to, words}. It is hatched unless it `isBlank`, and may have a `cause`. Later ones lie on top. */
const gapAt = ({ gaps }, time) => gaps.findLast(({ from, to }) => time > from && time < to);

export const columnAt = (moment, time) =>
  gapAt(moment, time) || time < moment.columns[0]?.startS ? undefined : moment.columns.find((column) => column.endS >= time);

/** Why a time has no column. */
export function absenceAt(moment, time) {
  const { words, cause } = gapAt(moment, time) ?? { words: moment.isStored ? "nothing stored" : "not watched" };
  return cause ? `${words}: ${cause}` : words;
}
