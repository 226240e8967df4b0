// The pieces of the page. Names reach it through textContent only, so they are never markup.
const byId = (id) => document.getElementById(id);
const count = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const FIRST_ROWS = 100;

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  if (className) element.className = className;
  return element;
}

// The first rows now, and the others on request, so that thousands open at once.
function fill(table, items, drawRow, most = FIRST_ROWS) {
  const body = table.tBodies[0];
  const note = (className) => Object.assign(add(add(body, "tr", "", className), "td"), { colSpan: 5 });
  const extend = (from, to) => {
    items.slice(from, to).forEach((item) => drawRow(add(body, "tr"), item));
    if (to >= items.length) return;
    const more = add(note("more"), "button", `Show more of the ${items.length.toLocaleString("en")}`);
    more.onclick = () => {
      more.closest("tr").remove();
      extend(to, to + 10 * FIRST_ROWS);
      body.rows[to].querySelector("button")?.focus();
    };
  };
  body.replaceChildren();
  extend(0, most);
  if (!items.length) note("group").textContent = "Nothing found.";
}

function chooser(parent, item, isChosen, choose, panel) {
  const button = add(parent, "button", item.name);
  if (isChosen) button.setAttribute("aria-current", "true");
  button.onclick = () => {
    button.closest("table").querySelector("[aria-current]")?.removeAttribute("aria-current");
    button.setAttribute("aria-current", "true");
    choose(item);
    panel.focus({ preventScroll: true });
    panel.scrollIntoView({ block: "nearest" });
  };
}

function estimate(row, percent, { low, high, thin, reference } = {}) {
  const ranged = low !== undefined && data.intervals;
  const box = add(add(row, "td"), "div", "", `estimate${thin ? " thin" : ""}${ranged ? " ranged" : ""}`);
  const track = add(box, "span", "", "track");
  if (ranged) Object.assign(add(track, "span", "", "band").style, { left: `${low}%`, right: `${100 - high}%` });
  if (reference !== undefined) add(track, "span", "", "tick").style.left = `${reference}%`;
  add(track, "span", "", "dot").style.left = `${percent}%`;
  const value = add(box, "span", `${percent}% `, "value");
  if (ranged) add(value, "small", `(${low}\u2013${high})`);
}

function cellRow(row, name, c, reference) {
  const label = add(row, "th", name);
  if (standing(c)) add(label, "small", `${standing(c)} their level`, standing(c));
  else if (isThin(c)) add(label, "small", "few answers");
  estimate(row, cell.mastery[c], { low: cell.low[c], high: cell.high[c], thin: isThin(c), reference });
  add(row, "td", `${cell.right[c]} of ${cell.answers[c]}`, "number");
}

function someOf(names, most = 30) {
  return names.slice(0, most).join("; ") + (names.length > most ? `; and ${names.length - most} more` : "");
}

function studentSheet(parent, student) {
  const skillOf = (c) => skills[cell.skill[c]];
  add(parent, "h2", student.name);
  for (const [side, words] of [["below", "Below"], ["above", "Above"]]) {
    const names = student.cells.filter((c) => standing(c) === side).map((c) => skillOf(c).name);
    if (names.length) add(parent, "p", `${words} what their overall level predicts: ${names.join("; ")}.`, side);
  }
  if (!student.cells.some(standing)) add(parent, "p", "Nothing stands out from their overall level.");
  const table = add(add(parent, "div", "", "scroll"), "table");
  const head = add(add(table, "thead"), "tr");
  add(head, "th", "Skill");
  add(head, "th", "Mastery (| is the class)");
  add(head, "th", "Right", "number");
  add(table, "tbody");
  // Not by mastery: that would put the hardest skill first for everyone.
  const rank = (c) => ({ below: 0, above: 1, "": 2 + isThin(c) })[standing(c)];
  const cells = [...student.cells].sort((a, b) => rank(a) - rank(b) || collator.compare(skillOf(a).name, skillOf(b).name));
  fill(table, cells, (row, c) => cellRow(row, skillOf(c).name, c, 100 * skillOf(c).mastery), Infinity);
  const met = new Set(student.cells.map(skillOf));
  const others = skills.filter((skill) => !met.has(skill)).map((skill) => skill.name);
  if (others.length) add(parent, "p", `No answers, so no estimate, on ${count(others.length, "skill")}: ${someOf(others, 8)}.`, "none");
}
