// Every node at a glance, with those in trouble first.

import { button, byId, element, setChildren, setText, setValue } from "./dom.js";
import { dayAndTime, fixed } from "./format.js";

/** 2 for a fault, 1 for any other trouble, and 0 for none. */
export const gravityOf = ({ troubles }) => Math.max(0, ...troubles.map((trouble) => (trouble.is_fault ? 2 : 1)));
export const moods = ["well", "troubled", "failed"];

function levelText(level) {
  if (!level) return "";
  return level.value > -200 ? `${level.name} ${fixed(level.value)} ${level.unit}` : "no signal";
}

const part = (className) => element("span", { className });

/** An endpoint that was never heard is listed as a node that has failed. */
export function showFleet(nodes, unheard, chosenName, onChoice) {
  const names = nodes.map((node) => node.name);
  setChildren(byId("node"), names, (name) => element("option", { value: name }, name));
  setValue(byId("node"), chosenName);
  byId("node").hidden = nodes.length === 0;

  const strangers = unheard.map((name) => ({ name, isStranger: true, troubles: [{ is_fault: true, words: "never heard" }] }));
  const all = [...strangers, ...nodes].sort((one, other) => gravityOf(other) - gravityOf(one));
  const troubled = all.filter(gravityOf).length;
  const running = nodes.filter((node) => node.state === "running").length;
  byId("fleet-card").hidden = nodes.length === 0 || all.length < 2;
  setText(byId("fleet-count"), `${running} of ${all.length} running${troubled > 0 ? `, ${troubled} in trouble` : ""}`);

  setChildren(byId("fleet"), all.map(({ name, isStranger }) => [name, isStranger, name === chosenName]),
    ([name, isStranger, isChosen]) => Object.assign(
      button(name, isChosen, () => onChoice(name), element("strong", {}, name), part("words"), part("level"), part("event")),
      { disabled: Boolean(isStranger) }));
  all.forEach((node, at) => {
    const row = byId("fleet").children[at];
    row.dataset.mood = moods[gravityOf(node)];
    setText(row.querySelector(".level"), levelText(node.level));
    setText(row.querySelector(".words"), node.troubles.map(({ words }) => words.replace(/^\w+/, (word) => word.replaceAll("_", " "))).join(" · "));
    setText(row.querySelector(".event"), node.event ? `${node.event.name}, ${dayAndTime(node.event.start_s)}` : "");
  });
}
