// Names come from users' files. They reach the page only as text nodes, never as markup.

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else element.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) element.append(child);
  return element;
}

function html(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const byId = (id) => document.getElementById(id);
const upTo = (count) => Array.from({ length: count }, (_, number) => number);
const grouped = (count) => count.toLocaleString("en");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const largest = (numbers) => numbers.reduce((most, number) => Math.max(most, number), 0);
const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`);

function shortened(text, most) {
  const letters = [...text];
  return letters.length <= most ? text : letters.slice(0, most - 1).join("") + "…";
}

/** Lists of the numbers below `count`, one for each key. Negative keys are left out. */
function groupedBy(count, keys, keyOf) {
  const groups = upTo(keys).map(() => []);
  for (let number = 0; number < count; number++) groups[keyOf(number)]?.push(number);
  return groups;
}
