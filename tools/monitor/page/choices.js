// What the user has chosen, which the page's address keeps.

import { byId } from "./dom.js";

/** `node`, `stream`, `channel`, `axis`, and `paused`, which is the Unix time of a paused picture. */
export let chosen = {};
let listener = () => {};

export const chosenChannel = () => (/^\d+$/.test(chosen.channel) ? Number(chosen.channel) : null);

function adopt(choices) {
  const before = chosen;
  chosen = choices;
  history.replaceState(null, "", `#${new URLSearchParams(Object.entries(chosen).filter(([, value]) => value))}`);
  byId("axis").value = chosen.axis === "linear" ? "linear" : "log";
  document.title = [chosen.stream, chosen.node, "spectrad"].filter(Boolean).join(" · ");
  listener(before);
}

export const choose = (changes) => adopt({ ...chosen, ...changes });

/** Calls `follow` with the earlier choices, now and after each change. */
export function followChoices(follow) {
  listener = follow;
  window.onhashchange = () => adopt(Object.fromEntries(new URLSearchParams(location.hash.slice(1))));
  window.onhashchange();
}
