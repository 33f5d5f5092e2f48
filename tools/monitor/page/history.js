// The history's page: follows its address, and fetches the stream and the period that this names.

import { getStored, Refusal, repeat, Silence, storedUrl } from "./api.js";
import { fieldOf, isoOf, periodAt, periodText, shift, spans, timeOf } from "./calendar.js";
import { choose, chosen, followChoices } from "./choices.js";
import { button, byId, setChildren, setText, setValue, showStreamButtons } from "./dom.js";
import { clearCards, fetchEvents } from "./stored_events.js";
import { fetchFrames } from "./stored_frames.js";

const filters = ["label", "least_peak", "least_s", "order"];
const refreshMs = { minute: 3000, hour: 10000, day: 30000, month: 60000 };
const retryMs = 2000;

let store = { streams: [] };
let panels = [];
let shown = {};
let isPainted = true;
let dueMs = 0; // When to fetch next.

const chosenSpan = () => (spans.includes(chosen.span) ? chosen.span : "day");
const chosenStream = () => store.streams.find((stream) => stream.name === chosen.stream);

/** `at` is a marked moment, and `time` only chooses the period. With neither, that is the stream's latest. */
function chosenTime() {
  const end = chosenStream()?.end_s ?? Date.now() / 1000;
  return [timeOf(chosen.at), timeOf(chosen.time), end - 0.5].find(Number.isFinite);
}

const moveTo = (changes) => choose({ at: "", time: "", page: "", ...changes });

function showControls() {
  const cleared = Object.fromEntries([...filters, "channel", "page"].map((name) => [name, ""]));
  showStreamButtons(store.streams.map(({ name, type }) => [name, type]), chosen.stream,
    (stream) => choose({ ...cleared, stream }));
  setChildren(byId("spans"), spans.map((span) => [span, span === chosenSpan()]), ([span, isChosen]) =>
    button(span, isChosen, () => choose({ span, page: "" }), span[0].toUpperCase() + span.slice(1)));
  setValue(byId("time"), fieldOf(chosenTime()));
  byId("latest").setAttribute("aria-pressed", !chosen.at && !chosen.time);
  for (const name of [...filters, "values"]) setValue(byId(name), chosen[name] ?? "");
  byId("live").href = `./#${new URLSearchParams({ stream: chosen.stream ?? "" })}`;
}

/** `view` has what each part of the page says, and a part that it has nothing for is hidden. */
function show(view) {
  for (const id of ["period", "headline", "about", "notice"]) setText(byId(id), view[id] ?? "");
  for (const id of ["channel", "values", "axis", "filter", "gaps", "events", "pages", "csv", "all-csv"]) {
    byId(id).hidden = !view.parts?.includes(id);
  }
  if (view.panels?.some((panel, at) => panel !== panels[at]) ?? true) {
    panels = view.panels ?? [];
    byId("panels").replaceChildren(...panels.map((panel) => panel.root));
  }
  if (byId("events").hidden) clearCards();
  shown = view;
  isPainted = false;
}

function offerCsv(query, span) {
  const name = `${query.stream}-${fieldOf(timeOf(query.from)).replace(/\W/g, "").slice(0, 13)}-${span}`;
  Object.assign(byId("csv"), { href: storedUrl("csv", query), download: `${name}.csv` });
  Object.assign(byId("all-csv"), { href: storedUrl("csv", { ...query, rows: "all" }), download: `${name}-frames.csv` });
}

async function fetchView() {
  store = await getStored("streams", {});
  if (!chosen.stream && store.streams.length > 0) {
    const frames = store.streams.filter((stream) => stream.end_s && !stream.has_events);
    choose({ stream: (frames.find((stream) => stream.has_frequencies) ?? frames[0] ?? store.streams[0]).name });
  }
  showControls();
  const [asked, stream, span] = [chosen, chosenStream(), chosenSpan()];
  const period = periodAt(chosenTime(), span);
  const query = { stream: stream?.name, from: isoOf(period[0]), to: isoOf(period[1]), at: isoOf(chosenTime()) };
  for (const name of [...filters, "channel", "values", "page"]) query[name] = chosen[name] || null;
  const wish = { store, stream, query, period, span, atS: timeOf(chosen.at) };
  const absence = chosen.stream ? `The store has no stream ${chosen.stream}.` : "The store holds nothing yet.";
  const view = stream ? await (stream.has_events ? fetchEvents : fetchFrames)(wish) : { notice: absence };
  if (asked !== chosen) return;
  offerCsv(query, span);
  const unread = [chosen.at, chosen.time].find((text) => text && !Number.isFinite(timeOf(text)));
  const complaint = unread && `The address's ${unread} is no time. Write it as 2025-03-30T07:15:00Z.`;
  show({ ...view, period: periodText(period, span), notice: [complaint, view.notice].filter(Boolean).join(" ") });
  byId("stage").setAttribute("aria-busy", false);
  // A period that is over does not change.
  const isOver = (chosen.at || chosen.time) && period[1] < stream?.end_s;
  dueMs = isOver ? Infinity : performance.now() + (stream?.end_s ? refreshMs[span] : retryMs);
}

async function followStore() {
  if (performance.now() < dueMs) return 20;
  try {
    await fetchView();
    byId("alert").hidden = true;
    byId("content").hidden = false;
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof Silence)) throw error;
    setText(byId("alert"), `${error.message} This page keeps trying.`);
    byId("alert").hidden = false;
    if (byId("stage").getAttribute("aria-busy") === "true") show({}); // What is on show is of an earlier choice.
    byId("content").hidden = store.streams.length === 0;
    dueMs = performance.now() + retryMs;
  }
  return 0;
}

async function draw() {
  await new Promise(requestAnimationFrame);
  if (!isPainted && !byId("content").hidden) {
    isPainted = true;
    shown.paint?.();
  }
  return 0;
}

for (const name of [...filters, "channel", "values", "axis"]) {
  byId(name).onchange = (event) => choose({ [name]: event.target.value, page: name === "axis" ? chosen.page : "" });
}
byId("time").onchange = ({ target: { value } }) => value && moveTo({ at: isoOf(timeOf(value)) });
byId("earlier").onclick = () => moveTo({ time: isoOf(Math.floor(shift(chosenTime(), chosenSpan(), -1))) });
byId("later").onclick = () => moveTo({ time: isoOf(Math.floor(shift(chosenTime(), chosenSpan(), 1))) });
byId("latest").onclick = () => moveTo({});
byId("panels").addEventListener("pick", ({ detail: { time: picked, reachS, isDouble } }) => {
  const time = shown.snap?.(picked, reachS) ?? picked;
  const span = spans[Math.max(0, spans.indexOf(chosenSpan()) - isDouble)];
  moveTo({ at: isoOf(span === "minute" ? time : Math.round(time)), span });
});
for (const kind of ["pointermove", "pointerdown", "pointerout", "resize", "repaint"]) {
  window.addEventListener(kind, () => (isPainted = false));
}
document.addEventListener("visibilitychange", () => (dueMs = 0));

followChoices(() => {
  dueMs = 0;
  byId("stage").setAttribute("aria-busy", true);
  showControls();
});
[followStore, draw].forEach(repeat);
