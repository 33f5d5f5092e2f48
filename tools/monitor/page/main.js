// The live page: the loops that follow its `node`, `stream`, `channel` and `axis`. `paused` is a picture's Unix time.

import { getNodes, repeat } from "./api.js";
import { isoOf } from "./calendar.js";
import { addressOf, choose, chosen, chosenChannel, followChoices } from "./choices.js";
import { byId, setText, showStreamButtons } from "./dom.js";
import { showFleet } from "./fleet.js";
import { dayAndTime } from "./format.js";
import { clearStage, Stage } from "./stage.js";
import { showOffline, showStatus } from "./status.js";

let streams = null; // Of the chosen node, once its status has come.
let planes = new Map(); // Of those streams whose channel the monitor selects. Of the others, the page does.
let stage = null;
let shownBefore = null; // The chosen stream, if it has been on show.
let lostPauseS = null; // The time of a paused picture that an address named, and this page does not have.

const isPaused = () => Boolean(stage?.frozen);

function chooseNode(node) {
  if (node !== chosen.node) choose({ node, paused: "" });
  followNodes();
}

function absence() {
  if (!streams || streams.has(chosen.stream)) return "";
  if (shownBefore) return `${chosen.stream} was removed from ${chosen.node}'s config. It will be shown again if it returns.`;
  if (streams.size === 0) return `${chosen.node} publishes no stream to this monitor.`;
  return `${chosen.node} has no stream ${chosen.stream}. It will be shown if it appears.`;
}

/** A paused picture stays, whatever else changes. */
function showStreams() {
  showStreamButtons([...streams ?? []].map(([name, { type }]) => [name, type]), chosen.stream,
    (stream) => choose({ stream, channel: "", paused: "" }));

  const isSelected = chosenChannel() < planes.get(chosen.stream);
  const query = { node: chosen.node, stream: chosen.stream, channel: isSelected ? chosenChannel() : null };
  const isStale = JSON.stringify(query) !== JSON.stringify(stage?.query);
  if (!isPaused() && !streams?.has(chosen.stream)) {
    stage = null;
    clearStage();
  } else if (!isPaused() && isStale) {
    stage = new Stage(query);
    shownBefore = chosen.stream;
  }
  byId("pause").setAttribute("aria-pressed", isPaused());
  byId("pause").hidden = !stage;
  setText(byId("pause"), isPaused() ? "Resume" : "Pause");
  setText(byId("notice"), [
    isPaused() && `Paused at ${dayAndTime(Number(chosen.paused))}.`,
    isPaused() && isStale && streams?.has(chosen.stream) && "This is still the earlier channel, until you resume.",
    lostPauseS && `That address is of a picture paused at ${dayAndTime(lostPauseS)}, which is not kept. This is live.`,
    lostPauseS && !byId("history").hidden && "The history may have it.",
    absence(),
  ].filter(Boolean).join(" "));
}

function followChange(before) {
  if (chosen.node !== before.node) streams = null;
  if (chosen.node !== before.node || chosen.stream !== before.stream) {
    shownBefore = null;
    stage?.resume();
  }
  if (!chosen.paused) stage?.resume();
  if (chosen.paused && String(stage?.frozen?.atS) !== chosen.paused) {
    const timeS = Number(chosen.paused);
    choose({ paused: "" });
    lostPauseS = Math.abs(timeS) < 1e11 ? timeS : null;
  } else {
    lostPauseS = null;
  }
  const pausedS = lostPauseS ?? stage?.frozen?.atS;
  const moment = pausedS ? addressOf({ stream: chosen.stream, span: "minute", at: isoOf(pausedS - 1) }) : "";
  byId("history").href = `history.html${moment}`;
  byId("axis").value = chosen.axis === "linear" ? "linear" : "log";
  showStreams();
}

async function followNodes() {
  const asked = chosen.node;
  const answer = await getNodes(asked).catch(showOffline);
  if (!answer) return 1000;
  const { nodes, unheard, status } = answer;
  byId("history").hidden = !answer.has_history;
  if (!asked && nodes.length > 0) choose({ node: nodes[0].name });
  if (asked !== chosen.node) return 0;

  showFleet(nodes, unheard, chosen.node, chooseNode);
  showStatus(asked, nodes.find((node) => node.name === asked), status, unheard);
  byId("content").hidden = !status && !isPaused();
  if (!status) return 500;
  planes = new Map(Object.entries(answer.planes));
  streams = new Map(Object.entries(status.streams ?? {}).filter(([, stream]) => stream.carried !== false));
  if (streams.size > 0 && !chosen.stream) {
    const names = [...streams.keys()];
    choose({ stream: names.find((name) => streams.get(name).bin_hz) ?? names[0] });
  }
  showStreams();
  return 300;
}

function followFrames() {
  const startMs = performance.now();
  return stage?.fetch().then(() => 40 - (performance.now() - startMs), () => 500) ?? Promise.resolve(40);
}

async function draw() {
  await new Promise(requestAnimationFrame);
  const startMs = performance.now();
  stage?.draw({ channel: chosenChannel(), isLinear: chosen.axis === "linear" });
  return Math.max(25, 2 * (performance.now() - startMs)); // A slow phone draws less often, and stays responsive.
}

byId("node").onchange = (event) => chooseNode(event.target.value);
byId("channel").onchange = (event) => choose({ channel: event.target.value });
byId("axis").onchange = (event) => choose({ axis: event.target.value });
byId("pause").onclick = () => choose({ paused: isPaused() ? "" : String(stage.pause() ?? "") });

followChoices(followChange);
[followNodes, followFrames, draw].forEach(repeat);
