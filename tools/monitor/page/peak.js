// The highest peak of a spectrum in words, no more exactly than its bins tell.

import { fixed } from "./format.js";
import { highestRow } from "./layout.js";

/** How many rows from 0 Hz a DC offset fills, or 0 if the lowest bins do not have its shape. */
function rowsOfDc({ stream, axis, isDecibels, edges }, values) {
  if (!isDecibels || axis.first !== 0 || !stream.enbw_hz || edges.length < 16) return 0;
  const width = stream.enbw_hz / axis.step; // The window's, in bins.
  // One-sided spectra double bin 1, so under a wide window it lies up to 6 dB above bin 0.
  const allowedDb = 1 + 6 * Math.max(0, 1 - (1.5 / width) ** 2);
  const rows = Math.ceil(width + 0.4);
  return values[highestRow(values, [1, rows])] <= values[0] + allowedDb ? rows : 0;
}

/** By a parabola through a peak's three bins, where those have not been thinned. */
function placeOfPeak({ edges, isDecibels }, values, row, bin) {
  if (!isDecibels || row < 1 || edges[row + 2] - edges[row - 1] !== 3) return bin;
  const [below, top, above] = values.subarray(row - 1, row + 2);
  return top >= below && top > above ? bin + (above - below) / (2 * (2 * top - below - above)) : bin;
}

export function peakText(layout, { values, high, peak: [, highestBin], isFlat }) {
  const { axis, edges } = layout;
  if (isFlat && layout.isFrequency) return "Silence";
  if (!layout.isFrequency || !axis.step) return `Peak ${layout.binText(highestBin)}, ${layout.valueText(high)}`;

  let [bin, row] = [highestBin, edges.findLastIndex((edge) => edge <= highestBin)];
  const dcRows = rowsOfDc(layout, values);
  const isDc = row < dcRows;
  if (isDc) {
    row = highestRow(values, [dcRows, values.length - 1]);
    bin = (edges[row] + edges[row + 1] - 1) / 2;
  }
  const exponent = Math.floor(Math.log10(((isDc ? edges[row + 1] - edges[row] : 1) * axis.step) / 2));
  const hz = 10 ** exponent * Math.round(layout.centerOf(placeOfPeak(layout, values, row, bin)) / 10 ** exponent);
  const text = `Peak ${fixed(hz, Math.max(0, -exponent))} Hz, ${layout.valueText(values[row])}`;
  return isDc ? `${text} · DC offset ${layout.valueText(values[0])}` : text;
}
