// The page's three decisions: what to teach again, to whom, and which questions to fix.
// Where the test cannot tell skills apart, no skill is ever chosen, and the list is the overall one.
let chosenSkill = data.bySkill ? rankedSkills[0] : null;
let chosenStudent = null;
const ticked = new Set();
const cutOff = () => Number(byId("cut").value);

function drawSkills() {
  const choosable = (label, skill) => chooser(label, skill, skill === chosenSkill, drawList, byId("skill"));
  skillsTable(byId("skills"), found("find-skill", rankedSkills), cutOff(), data.bySkill ? choosable : undefined);
}

function drawList(skill = chosenSkill) {
  chosenSkill = skill;
  byId("skill-name").textContent = listTitle(skill);
  byId("skill-note").textContent = listNote(skill, cutOff());
  byId("copied").textContent = "";
  byId("unanswered").textContent = notAnswered(skill);
  listTable(byId("list"), skill, cutOff());
}

function listAsText() {
  const asText = (name) => name.replace(/\s+/g, " ").replace(/^(?= ?[=+\-@"])/, "'"); // never a formula
  const ofCell = (c) => [
    asText(studentOf(c).name), cell.mastery[c], ...[cell.low[c], cell.high[c]].map((end) => (data.intervals ? end : "")),
    cell.tenths[c] / 10, cell.answers[c], standing(c),
  ];
  const ofStudent = (student) => [asText(student.name), percent(student.share), student.answers];
  const header = chosenSkill ? ["Student", "Mastery %", "Low", "High", RIGHT, "Answers", "Standing"] : ["Student", "Marks %", "Answers"];
  const title = `${asText(listTitle(chosenSkill))}. ${listNote(chosenSkill, cutOff())} ${byId("warning").textContent}`;
  const rows = listed(chosenSkill, cutOff()).map(chosenSkill ? ofCell : ofStudent);
  return [[title], header, ...rows].map((row) => row.join("\t")).join("\n");
}

function drawStudents() {
  const orders = { name: () => 0, level: (a, b) => a.level - b.level, below: (a, b) => b.below.length - a.below.length };
  const heads = [["Student", "name"], ["Marks", "number"], ["Beside the class"], data.standings && ["Skills below their level"]];
  fill(byId("students"), heads, found("search", studentsByName).sort(orders[byId("sort").value]), (row, student) => {
    const label = add(add(row, "th"), "span", "", "ticked");
    const box = Object.assign(add(label, "input"), { type: "checkbox", checked: ticked.has(student), autocomplete: "off" });
    box.setAttribute("aria-label", `Print a page for ${student.name}`);
    box.onchange = () => tick([student], box.checked);
    chooser(label, student, student === chosenStudent, drawStudent, byId("student"));
    add(row, "td", `${percent(student.share)}%`, "number");
    add(row, "td", ["lower", "similar", "higher"][(student.side ?? NaN) + 1] ?? "");
    if (data.standings) add(row, "td", someOf(student.below, 3), "below");
  });
  drawTicks();
}

function drawStudent(student = chosenStudent) {
  chosenStudent = student;
  byId("sheet").replaceChildren();
  byId("print-student").hidden = !student;
  if (student) studentSheet(byId("sheet"), student);
  else add(byId("sheet"), "p", byId("search").value.trim() ? "No student has that name." : "Choose a student to see their page.", "none");
}

function tick(some, on) {
  for (const student of some) ticked[on ? "add" : "delete"](student);
  drawTicks();
}

function drawTicks() {
  const shown = found("search", students);
  byId("tick-all").checked = shown.length > 0 && shown.every((student) => ticked.has(student));
  byId("print").textContent = ticked.size ? `Print ${count(ticked.size, "page")}` : "Tick students to print their pages";
  byId("print").disabled = !ticked.size;
}

function drawQuestions() {
  questionsTable(byId("questions"), found("find-question", rankedQuestions, (q) => `${q.name} ${skillNames(q)}`));
}

function search() {
  const wanted = plain(byId("search").value.trim());
  const shown = wanted ? found("search", studentsByName) : [];
  drawStudent(shown.find((student) => plain(student.name) === wanted) ?? shown[0] ?? null);
  drawStudents();
}

function drawAll() {
  drawSkills();
  drawList();
  search();
  drawQuestions();
}

byId("check-note").textContent = questionsNote();
if (data.quizzes.length) quizzesTable(byId("quizzes"));
byId("find-skill").oninput = drawSkills;
byId("find-question").oninput = drawQuestions;
byId("search").oninput = search;
byId("sort").onchange = drawStudents;
byId("cut").onchange = () => {
  drawSkills();
  drawList();
};
byId("tick-all").onchange = ({ target }) => {
  tick(found("search", students), target.checked);
  drawStudents();
};
byId("copy").onclick = () => navigator.clipboard.writeText(listAsText()).then(
  () => { byId("copied").textContent = "Copied."; },
  () => { byId("copied").textContent = "The browser did not allow it. The list is also in the CSV files."; },
);
for (const link of document.querySelectorAll(".back")) {
  link.onclick = () => {
    const section = document.querySelector(link.hash);
    (section.querySelector("[aria-current]") ?? section).focus();
    return false;
  };
}
drawAll();
