// The gaps that a store declares in a period.

import { longDuration, stretchText } from "./calendar.js";
import { byId, element, setChildren, setText } from "./dom.js";
import { count, duration } from "./format.js";

const mostListed = 20;
const causes = {
  input: "the input lost it", stopped: "no daemon was running", stream: "a reload left it out", store: "the disk did not take it",
};

export const lengthText = (seconds) => (seconds < 2 * 86400 ? duration(seconds) : longDuration(seconds));

/** Those that are long enough to hatch. */
export const hatchedGaps = ({ longest }, stepS) =>
  longest.filter(([from, to]) => to - from >= stepS)
    .map(([from, to, cause]) => ({ from, to, words: "no audio", cause: causes[cause] ?? cause }));

export function listGaps({ count: all, seconds, longest }) {
  const [summary, list] = byId("gaps").children;
  const more = all > mostListed ? `; the longest ${mostListed} are listed` : "";
  setText(summary, all > 0 ? `${count(all, "gap")}, ${lengthText(seconds)} in all${more}` : "No gap was declared");
  byId("gaps").classList.toggle("wrong", all > 0);
  setChildren(list, longest.slice(0, mostListed).sort(([one], [other]) => one - other), ([from, to, cause]) =>
    element("li", {}, `${stretchText(from, to)} (${lengthText(to - from)}): ${causes[cause] ?? cause}`));
}
