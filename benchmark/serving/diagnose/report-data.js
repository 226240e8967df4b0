"use strict";
// The page's numbers. A cell is one student on one skill that they have answered on.
const data = JSON.parse(document.getElementById("data").textContent);
const collator = new Intl.Collator(undefined, { numeric: true });

function unpacked([size, encoded]) {
  const text = atob(encoded);
  const values = new Uint32Array(text.length / size);
  for (let i = 0; i < text.length; i++) values[Math.floor(i / size)] |= text.charCodeAt(i) << (8 * (i % size));
  return values;
}

const cell = Object.fromEntries(Object.entries(data.cells).map(([name, column]) => [name, unpacked(column)]));
const standing = (c) => ["below", "", "above"][cell.standing[c]];
const isThin = (c) => cell.answers[c] < data.thin;

const skills = data.skills.map(([name, , , mastery, reliability]) => ({ name, mastery, reliability, cells: [] }));
const students = data.students.map((name) => ({ name, cells: [], below: [], gap: 0, answers: 0 }));
cell.student.forEach((number, c) => {
  const [student, skill] = [students[number], skills[cell.skill[c]]];
  student.cells.push(c);
  skill.cells.push(c);
  student.answers += cell.answers[c];
  student.gap += cell.answers[c] * (cell.mastery[c] - 100 * skill.mastery);
  if (standing(c) === "below") student.below.push(skill.name);
});
// Against the class on the same skills, as students may have met harder or easier ones.
for (const student of students) student.level = student.gap / student.answers;

const isRare = (skill) => skill.cells.length < Math.min(5, students.length / 2);
const rankedSkills = [...skills].sort((a, b) => isRare(a) - isRare(b) || (a.mastery ?? 2) - (b.mastery ?? 2));
const studentsByName = [...students].sort((a, b) => collator.compare(a.name, b.name));
const questions = data.questions
  .map(([name, skill, answers, right, link, flag]) => ({ name, skill, answers, right, link, flag }))
  .sort((a, b) => b.flag.length - a.flag.length || (a.flag ? b.answers - a.answers : a.right - b.right));

// Enough answers before few. Whoever got everything right comes last, however low the estimate.
function byNeed(cells) {
  const rank = (c) => 1000 * isThin(c) + 200 * (cell.right[c] === cell.answers[c]) + cell.mastery[c];
  return [...cells].sort((a, b) => rank(a) - rank(b));
}
