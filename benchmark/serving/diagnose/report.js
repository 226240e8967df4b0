"use strict";
// Names reach the page through textContent only, so they are never markup.
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { students, skills, thin } = data;
const [percent, counts] = [data.percent, data.counts].map((encoded) => {
  const text = atob(encoded);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return bytes;
});
const pageSize = Math.max(5, Math.min(40, Math.floor(4000 / skills.length)));
const studentMean = new Float64Array(students.length);
const skillMean = new Float64Array(skills.length);
percent.forEach((value, cell) => {
  studentMean[Math.floor(cell / skills.length)] += value / skills.length;
  skillMean[cell % skills.length] += value / students.length;
});
const collator = new Intl.Collator(undefined, { numeric: true });
const byName = [...students.keys()].sort((a, b) => collator.compare(students[a], students[b]));
let shown = byName;
let page = 0;
let chosen = byName[0];

function add(parent, tag, text) {
  const element = parent.appendChild(document.createElement(tag));
  if (text !== undefined) element.textContent = text;
  return element;
}

// Orange through white to blue, which colour-blind readers can tell apart.
function shade(element, value, isThin) {
  const end = value < 50 ? [230, 130, 20] : [70, 160, 220];
  const strength = Math.abs(value - 50) / 50;
  element.style.backgroundColor = `rgb(${end.map((c) => 246 + (c - 246) * strength)})`;
  element.classList.toggle("thin", Boolean(isThin));
  return element;
}

function estimate(row, student, skill) {
  const cell = student * skills.length + skill;
  const isThin = counts[cell] < thin;
  const box = shade(add(row, "td", percent[cell] + (isThin ? "?" : "")), percent[cell], isThin);
  box.title = `${students[student]}, ${skills[skill]}: ${answers(cell)} answers`;
}

const answers = (cell) => (counts[cell] === 255 ? "255+" : counts[cell]);

function drawStudent() {
  const first = chosen * skills.length;
  const order = [...skills.keys()].sort((a, b) => percent[first + a] - percent[first + b]);
  const sure = order.filter((skill) => counts[first + skill] >= thin);
  const unsure = order.filter((skill) => counts[first + skill] < thin);
  const weakest = sure.slice(0, Math.min(3, Math.floor(sure.length / 2)));
  byId("name").textContent = students[chosen];
  byId("weakest").textContent = weakest.length
    ? `Weakest, with enough answers to tell: ${weakest.map((skill) => skills[skill]).join("; ")}.`
    : "Too few skills have enough answers to name the weakest.";
  const body = byId("skills").tBodies[0];
  body.replaceChildren();
  for (const skill of [...sure, ...unsure]) {
    const row = add(body, "tr");
    add(row, "th", skills[skill]);
    estimate(row, chosen, skill);
    add(row, "td", Math.round(skillMean[skill]));
    add(row, "td", answers(first + skill) + (counts[first + skill] < thin ? " (thin)" : ""));
  }
}

function drawClass() {
  const body = byId("map").tBodies[0];
  body.replaceChildren();
  const means = add(body, "tr");
  add(means, "th", "Class mean");
  skillMean.forEach((value) => shade(add(means, "td", Math.round(value)), value));
  const rows = shown.slice(page * pageSize, (page + 1) * pageSize);
  for (const student of rows) {
    const row = add(body, "tr");
    const button = add(add(row, "th"), "button", students[student]);
    if (student === chosen) button.setAttribute("aria-current", "true");
    button.onclick = () => {
      body.querySelector("[aria-current]")?.removeAttribute("aria-current");
      button.setAttribute("aria-current", "true");
      chosen = student;
      drawStudent();
    };
    skills.forEach((_, skill) => estimate(row, student, skill));
  }
  const from = page * pageSize;
  byId("place").textContent = rows.length
    ? `${from + 1} to ${from + rows.length} of ${shown.length}`
    : "No student matches.";
  byId("previous").disabled = page === 0;
  byId("next").disabled = from + pageSize >= shown.length;
}

function filter() {
  const wanted = byId("search").value.trim().toLowerCase();
  const direction = { name: 0, weak: 1, strong: -1 }[byId("sort").value];
  shown = byName.filter((student) => students[student].toLowerCase().includes(wanted));
  shown.sort((a, b) => direction * (studentMean[a] - studentMean[b]));
  chosen = shown.find((student) => students[student].toLowerCase() === wanted) ?? shown[0] ?? chosen;
  page = 0;
  drawClass();
  drawStudent();
}

const header = add(byId("map").tHead, "tr");
add(header, "th");
for (const skill of skills) add(add(header, "th"), "span", skill).title = skill;
for (const value of [10, 30, 50, 70, 90]) shade(add(byId("key"), "span", value), value);
shade(add(byId("key"), "span", `? thin: under ${thin} answers`), 70, true);
byId("search").oninput = byId("sort").onchange = filter;
byId("previous").onclick = () => { page--; drawClass(); };
byId("next").onclick = () => { page++; drawClass(); };
filter();
