export const ink = {
  well: "#0a0c11", grid: "#232936", frame: "#2a303d", label: "#98a1b3", text: "#e7eaf0",
  accent: "#fb9a5b", wash: "#fb9a5b30", held: "#7d879c", bad: "#ff6166", gap: "#2a303d", hatch: "#4d566a",
  warn: "#f2c14e", mark: "#5cc8f5",
};

const lines = ["#fb9a5b", "#5cc8f5", "#8fdc7a", "#d79bff", "#f2d55e", "#ff8fb0", "#5fe0c8", "#a9b4ff"];

export const lineColour = (index) => lines[index % lines.length];

// Lightness rises all the way, so the order survives colour blindness and grey print.
const stops = [[6, 6, 14], [34, 18, 76], [92, 26, 122], [156, 46, 124], [218, 74, 100], [249, 132, 84], [254, 196, 124],
  [253, 250, 200]];

/** 256 opaque RGBA pixels, from least to most. */
export const heat = Uint8ClampedArray.from({ length: 1024 }, (_, at) => {
  const place = ((at >> 2) / 255.001) * (stops.length - 1);
  const [low, high] = stops.slice(Math.floor(place));
  return at % 4 === 3 ? 255 : low[at % 4] + (high[at % 4] - low[at % 4]) * (place % 1);
});

export const heatColour = (share) => {
  const at = 4 * Math.round(255 * Math.min(1, Math.max(0, share || 0)));
  return `rgb(${heat[at]}, ${heat[at + 1]}, ${heat[at + 2]})`;
};
