// Text from a node reaches the page only as textContent, so it can never become markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function button(value, isPressed, onclick, ...children) {
  const made = element("button", { value, onclick }, ...children);
  made.setAttribute("aria-pressed", isPressed);
  return made;
}

/** A button for each [name, type], with the type unless the name says it. */
export function showStreamButtons(streams, chosenName, onChoice) {
  setChildren(byId("streams"), streams.map(([name, type]) => [name, type, name === chosenName]), ([name, type, isChosen]) =>
    button(name, isChosen, () => onChoice(name), name, ...(type === name ? [] : [element("small", {}, type)])));
}

/** Leaves equal text alone, so that it stays selected and is not announced again. */
export function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

/** Leaves alone a field that is being typed in, and a menu that is open. */
export function setValue(field, value) {
  const isTyping = field === document.activeElement && field.tagName === "INPUT";
  if (field.value !== value && !isTyping) field.value = value;
}

/** Rebuilds a list only when its items change, so that an open menu stays open. The focus stays with its value. */
export function setChildren(parent, items, make) {
  const key = JSON.stringify(items);
  if (parent.itemsKey === key) return;
  const focused = document.activeElement?.parentNode === parent ? document.activeElement : null;
  parent.replaceChildren(...items.flatMap(make));
  if (focused) [...parent.children].find((child) => child.value === focused.value)?.focus({ preventScroll: true });
  parent.itemsKey = key;
}
