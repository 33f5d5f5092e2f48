// What the user has chosen, which the page's address keeps.

/** Each is a text, by its name in the address. */
export let chosen = {};
let listener = () => {};

export const chosenChannel = () => (/^\d+$/.test(chosen.channel) ? Number(chosen.channel) : null);

export const addressOf = (choices) =>
  `#${new URLSearchParams(Object.entries(choices).filter(([, value]) => value))}`.replaceAll("%3A", ":");

function adopt(choices) {
  const before = chosen;
  chosen = choices;
  history.replaceState(null, "", addressOf(chosen));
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
