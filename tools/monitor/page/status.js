// The state of the nodes: the alert, the warnings, the input's meters and the daemon's figures.

import { byId, element, setChildren, setText } from "./dom.js";
import { gravityOf, moods } from "./fleet.js";
import { duration, fixed } from "./format.js";
import { drawMeters } from "./meters.js";

let clippedMs = new Map(); // By input channel, when it last reached full scale.
let shown = {};

const isInputClipping = (channel) => performance.now() - clippedMs.get(channel) < 3000;

/** A stream counts the clipping of all its inputs together, so the input's peaks say whose it was. */
export function isClippingOn({ mixed, input_channels: inputs = [], frame_shape: [planes] }, moment, channel) {
  const isMixed = mixed || inputs.length !== planes;
  return moment.isClipping && (isMixed || planes === 1 || isInputClipping(inputs[channel]));
}

function troubleOf(name, node, status, unheard) {
  const advice = unheard.length === 0 ? "The monitor has not heard that node."
    : `The monitor is dialling ${unheard.join(", ")}. Start a daemon with \`spectrad run\`, or check its publish.bind and keys.`;
  if (!node) return [name ? `Waiting for ${name}.` : "No daemon has been heard yet.", advice];
  const age = duration(Math.max(1, Math.round(node.age_s)));
  const words = node.troubles.map((trouble) => trouble.words).filter((text) => !text.endsWith(" warning"));
  switch (node.state) {
    case "running": return words.length > 0 ? [`${name} needs attention:`, `${words.join(". Also, ")}.`] : null;
    case "waiting_for_device": return [`${name} has no audio device.`, status.trouble ?? ""];
    case "stopped": return [`The daemon on ${name} has stopped.`, `That was ${age} ago.`];
    case "silent": return [`The daemon on ${name} is not answering.`, `It was last heard ${age} ago.`];
    default: return [`${name} is ${node.state}.`, ""];
  }
}

function showState(state, mood, trouble) {
  byId("state").dataset.mood = byId("alert").dataset.mood = mood;
  setText(byId("state"), state.replaceAll("_", " "));
  byId("alert").hidden = !trouble;
  trouble?.forEach((text, at) => setText(byId("alert").children[at], text));
  document.body.classList.toggle("stale", state !== "running");
  document.body.classList.toggle("offline", state === "offline");
}

function showWarnings(warnings) {
  setChildren(byId("warnings"), warnings, ({ kind, message }) =>
    element("li", {}, element("strong", {}, kind.replaceAll("_", " ")), " ", String(message ?? "")));
}

function showInput({ peaks_dbfs: peaks = [], silent_channels: silent = [] }) {
  drawMeters(byId("input"), peaks.map((dbfs, at) => {
    if (dbfs >= 0) clippedMs.set(at, performance.now());
    const text = silent.includes(at) ? "silent" : dbfs > -200 ? fixed(dbfs) : "–";
    return { name: String(at), share: 1 + dbfs / 80, text, isClipping: isInputClipping(at) };
  }));
}

function archiveFacts({ store, mqtt }) {
  const lost = store?.lost_frames + store?.lost_events + store?.lost_clips;
  return [
    store && ["Store", store.writing ? `${fixed(store.bytes / 2 ** 20)} MB` : "not writing", !store.writing],
    store && ["Not stored", lost > 0 ? lost.toLocaleString("en") : "none", lost > 0],
    mqtt && ["MQTT", mqtt.connected ? "connected" : `${mqtt.waiting_rows} rows wait`, !mqtt.connected],
  ].filter(Boolean);
}

/** The daemon counts a gap only once it has ended. */
function lossFact(lostS, state) {
  const losses = [lostS > 0 && duration(lostS), state === "waiting_for_device" && "all at present"].filter(Boolean);
  return ["Audio lost", losses.join(", and ") || "none", losses.length > 0];
}

function showFacts(node, { input = {}, counters = {}, latency_ms: latency = {}, backend, load, ...status }) {
  const tally = (name, number) => [name, number?.toLocaleString("en") ?? "–", number > 0];
  const facts = [
    ["Input", `${input.channels} × ${input.format}`],
    ["Rate", `${input.rate_hz} Hz`],
    ["Back end", backend],
    ["Clock", { true: "synchronised", false: "not synchronised" }[status.clock_synchronised] ?? "–",
      status.clock_synchronised === false && Object.values(status.streams ?? {}).some((stream) => stream.align)],
    ["Load", `${fixed(100 * load)}%`, load > 0.8],
    ...Object.entries(status.models ?? {}).map(([name, model]) =>
      [`Load of ${name}`, `${fixed(100 * model.load)}%`, model.load > 0.8]),
    ["Latency, p99", `${fixed(latency.p99, 2)} ms`],
    lossFact(counters.lost_samples / input.rate_hz, node.state),
    tally("Clipped values", counters.clipped),
    tally("Overruns", counters.overruns),
    tally("Device reopened", counters.reopens),
    tally("Rejected reloads", counters.rejected_reloads),
    tally("Restarts seen", node.restarts),
    ...archiveFacts(status),
  ];
  setChildren(byId("facts"), facts, ([name, text, isWrong]) =>
    [element("dt", {}, name), element("dd", { className: isWrong ? "wrong" : "" }, text)]);
}

export function showStatus(name, node, status, unheard) {
  if (shown.name !== name) [shown, clippedMs] = [{ name, restarts: node?.restarts }, new Map()];
  if (node?.restarts > shown.restarts) shown.restartedMs = performance.now();
  shown.restarts = node?.restarts;
  const hasJustRestarted = performance.now() - shown.restartedMs < 8000;
  const news = hasJustRestarted ? [`The daemon on ${name} has restarted.`, "It is running."] : null;
  showState(node?.state ?? "waiting", moods[node ? gravityOf(node) : 1], troubleOf(name, node, status, unheard) ?? news);
  const isHeard = node && node.state !== "silent" && node.state !== "stopped";
  showWarnings(isHeard ? status.warnings ?? [] : []);
  if (!node) return;
  showInput(status.input ?? {});
  showFacts(node, status);
}

export function showOffline() {
  showState("offline", moods[2], ["The monitor cannot be reached.", "This page keeps trying."]);
  showWarnings([]);
}
