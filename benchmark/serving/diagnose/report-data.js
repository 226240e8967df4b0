"use strict";
// The page's numbers. A cell is one student on one skill that they have answered on.
const data = JSON.parse(document.getElementById("data").textContent);
const collator = new Intl.Collator(undefined, { numeric: true });
const byName = (a, b) => collator.compare(a.name, b.name);
const percent = (share) => Math.round(100 * share);

function unpacked(columns) {
  const unpack = ([size, encoded]) => {
    const text = atob(encoded);
    const values = new Uint32Array(text.length / size);
    for (let i = 0; i < text.length; i++) values[Math.floor(i / size)] |= text.charCodeAt(i) << (8 * (i % size));
    return values;
  };
  return Object.fromEntries(Object.entries(columns).map(([name, column]) => [name, unpack(column)]));
}

const cell = unpacked(data.cells);
const standing = (c) => ["below", "", "above"][cell.standing[c]];
const isThin = (c) => cell.answers[c] < data.thin;

const skills = data.skills.map(([name, mastery, low, high, reliability]) => ({ name, mastery, low, high, reliability, cells: [] }));
const students = data.students.map(([name, answers, share, level, side], number) => (
  { name, number, answers, share, side, level: level ?? share, cells: [], below: [], misses: [] }));
cell.student.forEach((number, c) => {
  const [student, skill] = [students[number], skills[cell.skill[c]]];
  student.cells.push(c);
  skill.cells.push(c);
  if (standing(c) === "below") student.below.push(skill.name);
});
const studentOf = (c) => students[cell.student[c]];
const skillOf = (c) => skills[cell.skill[c]];
const studentsByName = [...students].sort(byName);

const isRare = (skill) => skill.cells.length < Math.min(5, students.length / 2);
const rankedSkills = [...skills].sort((a, b) => isRare(a) - isRare(b) || (a.mastery ?? 2) - (b.mastery ?? 2));

const questions = data.questions.map(([name, answers, right, link, flag, newKey, newSkill, atMost, checked, marks, key, own, options]) => ({
  name, answers, right, link, atMost, checked, marks, options,
  key: data.options[key],
  skills: own.map((number) => skills[number]),
  reasons: [flag, newKey && `strong students choose ${newKey}; check the key`, newSkill && `its answers follow ${newSkill}; check its skill`].filter(Boolean),
}));
// One wrong answer does not make a question hard, so they go by the most that their answers allow.
const rankedQuestions = questions.filter((question) => question.answers)
  .sort((a, b) => !a.reasons.length - !b.reasons.length || a.atMost - b.atMost || byName(a, b));
const flagged = rankedQuestions.filter((question) => question.reasons.length);

const miss = data.misses && unpacked(data.misses);
miss?.student.forEach((number, m) => students[number].misses.push(m));

// Each question once, with its latest miss. Those that the class found easiest come first.
function missesOf(student) {
  const latest = new Map(student.misses.map((m) => [questions[miss.question[m]], m]));
  return [...latest].sort(([a], [b]) => b.right - a.right || byName(a, b));
}

// Who is under the cut-off, lowest first: cells of the skill or, with no skill, students.
function listed(skill, cut) {
  if (!skill) return studentsByName.filter((student) => percent(student.share) < cut).sort((a, b) => a.share - b.share);
  return skill.cells.filter((c) => cell.mastery[c] < cut)
    .sort((a, b) => cell.mastery[a] - cell.mastery[b] || byName(studentOf(a), studentOf(b)));
}
