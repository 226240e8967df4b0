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
// `heads` has a [text, class] for each column.
function fill(table, heads, items, drawRow, { most = FIRST_ROWS, empty = "Nothing found." } = {}) {
  table.replaceChildren();
  const head = add(add(table, "thead"), "tr");
  for (const [text, className] of heads.filter(Boolean)) add(head, "th", text, className);
  const body = add(table, "tbody");
  const note = (className) => Object.assign(add(add(body, "tr", "", className), "td"), { colSpan: head.cells.length });
  const extend = (from, to) => {
    items.slice(from, to).forEach((item) => drawRow(add(body, "tr"), item));
    if (to >= items.length) return;
    const more = add(note("more"), "button", `Show more of the ${items.length.toLocaleString("en")}`);
    more.onclick = () => {
      more.closest("tr").remove();
      extend(to, to + 10 * FIRST_ROWS);
      (body.rows[to].querySelector("button") ?? Object.assign(body.rows[to], { tabIndex: -1 })).focus();
    };
  };
  extend(0, most);
  if (!items.length) note("group").textContent = empty;
  table.parentElement.scrollTop = 0;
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

function estimate(row, value, { low, high, thin, reference } = {}) {
  const ranged = low !== undefined;
  const box = add(add(row, "td"), "div", "", `estimate${thin ? " thin" : ""}${ranged ? " ranged" : ""}`);
  const track = add(box, "span", "", "track");
  if (ranged) Object.assign(add(track, "span", "", "band").style, { left: `${low}%`, right: `${100 - high}%` });
  if (reference !== undefined) add(track, "span", "", "tick").style.left = `${reference}%`;
  add(track, "span", "", "dot").style.left = `${value}%`;
  const text = add(box, "span", `${value}% `, "value");
  if (ranged) add(text, "small", `(${low}\u2013${high})`);
}

function someOf(names, most) {
  return names.slice(0, most).join("; ") + (names.length > most ? `; and ${names.length - most} more` : "");
}

// Without case and accents. These letters have none that can be taken off.
const UNACCENTED = { "\u00f8": "o", "\u0142": "l", "\u0111": "d", "\u0131": "i", "\u00df": "ss", "\u00e6": "ae", "\u0153": "oe" };
const plain = (text) => text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replace(/[^ -~]/g, (c) => UNACCENTED[c] ?? c);

function found(id, items, text = (item) => item.name) {
  const words = plain(byId(id).value).split(/\s+/).filter(Boolean);
  return items.filter((item) => words.every((word) => plain(text(item)).includes(word)));
}
