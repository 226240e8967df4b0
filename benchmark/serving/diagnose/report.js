// The page's three decisions: what to teach again, to whom, and which questions to mend.
let chosenSkill = rankedSkills[0];
let chosenStudent = studentsByName[0];
const ticked = new Set();

function found(id, items, text = (item) => item.name) {
  const words = byId(id).value.toLowerCase().split(/\s+/);
  return items.filter((item) => words.every((word) => text(item).toLowerCase().includes(word)));
}

function drawSkills(shown = found("find-skill", rankedSkills)) {
  fill(byId("skills"), shown, (row, skill) => {
    const label = add(row, "th");
    chooser(label, skill, skill === chosenSkill, drawSkill, byId("skill"));
    if (isRare(skill)) add(label, "small", "too few students to rank");
    if (skill.cells.length) estimate(row, Math.round(100 * skill.mastery), { thin: isRare(skill) });
    else add(row, "td", "no answers", "none");
    const under = skill.cells.filter((c) => cell.mastery[c] < 50 && cell.right[c] < cell.answers[c]);
    for (const cells of [skill.cells, under]) add(row, "td", cells.length.toLocaleString("en"), "number");
  }, Infinity);
}

function drawSkill(skill, most) {
  chosenSkill = skill;
  const { reliability } = skill;
  const trust = reliability >= 0.8 ? "well" : reliability >= 0.6 ? "roughly" : "poorly";
  byId("skill-name").textContent = `Who needs help: ${skill.name}`;
  byId("skill-note").textContent = "Lowest first; those with few answers come last." +
    (reliability === null ? "" : ` Its own questions rank students ${trust} (reliability ${reliability.toFixed(2)}).`);
  byId("copied").textContent = "";
  fill(byId("helped"), byNeed(skill.cells), (row, c) => cellRow(row, students[cell.student[c]].name, c), most);
  const met = new Set(skill.cells.map((c) => students[cell.student[c]]));
  const others = studentsByName.filter((student) => !met.has(student)).map((student) => student.name);
  byId("unanswered").textContent = others.length
    ? `No answers, so no estimate, for ${count(others.length, "student")}: ${someOf(others, 12)}.` : "";
}

function listAsText() {
  const asText = (name) => name.replace(/\s+/g, " ").replace(/^(?=[=+\-@"])/, "'"); // never a formula
  const rows = byNeed(chosenSkill.cells).map((c) => [
    asText(students[cell.student[c]].name), cell.mastery[c],
    ...[cell.low[c], cell.high[c]].map((end) => (data.intervals ? end : "")),
    cell.right[c], cell.answers[c], standing(c),
  ]);
  const header = ["Student", "Mastery %", "Low", "High", "Right", "Answers", "Standing"];
  return [header, ...rows].map((row) => row.join("\t")).join("\n");
}

function drawStudents() {
  const orders = {
    name: () => 0,
    level: (a, b) => a.level - b.level,
    below: (a, b) => b.below.length - a.below.length,
  };
  const shown = found("search", studentsByName).sort(orders[byId("sort").value]);
  fill(byId("students"), shown, (row, student) => {
    const label = add(row, "th");
    const box = Object.assign(add(label, "input"), { type: "checkbox", checked: ticked.has(student) });
    box.setAttribute("aria-label", `Print a page for ${student.name}`);
    box.onchange = () => tick([student], box.checked);
    chooser(label, student, student === chosenStudent, drawStudent, byId("student"));
    const points = Math.round(student.level);
    add(row, "td", points ? `class ${points > 0 ? "+" : "\u2212"}${Math.abs(points)}` : "as the class", "number");
    add(row, "td", someOf(student.below, 3), "below");
  });
  return shown;
}

function drawStudent(student) {
  chosenStudent = student;
  byId("sheet").replaceChildren();
  studentSheet(byId("sheet"), student);
  drawPages();
}

function tick(some, on) {
  for (const student of some) ticked[on ? "add" : "delete"](student);
  drawPages();
}

// Many pages are drawn only when they are printed.
function drawPages(most = FIRST_ROWS) {
  const chosen = ticked.size ? studentsByName.filter((student) => ticked.has(student)) : [chosenStudent];
  byId("print").textContent = `Print the summary and ${count(chosen.length, "student")}`;
  byId("pages").replaceChildren();
  for (const student of chosen.slice(0, most)) studentSheet(add(byId("pages"), "article"), student);
}

function drawQuestions(shown = found("find-question", questions, (q) => `${q.name} ${q.skill}`), most) {
  fill(byId("questions"), shown, (row, question) => {
    row.className = question.flag ? "" : "fine";
    add(add(row, "th", question.name), "small", question.skill);
    add(row, "td", question.flag, question.flag && "flag");
    add(row, "td", `${Math.round(100 * question.right)}%`, "number");
    add(row, "td", question.answers.toLocaleString("en"), "number wide");
    add(row, "td", question.link?.toFixed(2) ?? "", "number wide");
  }, most);
}

const flagged = questions.filter((question) => question.flag);
byId("mend-note").textContent = `${flagged.length ? count(flagged.length, "question") : "No question"} flagged. ` +
  "The others follow, hardest first. A sound question's link to the rest of the test is above 0.";
byId("find-skill").oninput = () => drawSkills();
byId("find-question").oninput = () => drawQuestions();
byId("sort").onchange = drawStudents;
byId("search").oninput = () => {
  const wanted = byId("search").value.trim().toLowerCase();
  const shown = found("search", studentsByName);
  drawStudent(shown.find((student) => student.name.toLowerCase() === wanted) ?? shown[0] ?? chosenStudent);
  drawStudents();
};
byId("tick-all").onchange = ({ target }) => {
  tick(found("search", students), target.checked);
  drawStudents();
};
byId("copy").onclick = () => navigator.clipboard.writeText(listAsText()).then(
  () => { byId("copied").textContent = "Copied."; },
  () => { byId("copied").textContent = "The browser did not allow it. The list is also in mastery.csv."; },
);
byId("print").onclick = () => print();
byId("print-skill").onclick = () => {
  document.body.classList.add("list-only");
  print();
};
onbeforeprint = () => {
  if (document.body.classList.contains("list-only")) return drawSkill(chosenSkill, Infinity);
  drawSkills(rankedSkills);
  drawQuestions(flagged, FIRST_ROWS);
  drawPages(Infinity);
};
onafterprint = () => {
  document.body.classList.remove("list-only");
  drawSkills();
  drawQuestions();
};

drawSkills();
drawSkill(chosenSkill);
drawStudents();
drawStudent(chosenStudent);
drawQuestions();
