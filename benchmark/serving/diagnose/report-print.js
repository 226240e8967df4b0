// What is printed is drawn apart from the screen, which stays as it was, focus and all.
const HARDEST = 10;
const tickedByName = () => studentsByName.filter((student) => ticked.has(student));

function summaryPage(page) {
  page.append(...[...document.querySelectorAll("header > :is(h1, p)")].map(copyOf));
  add(page, "h2", "What to teach again");
  skillsTable(add(page, "table"), rankedSkills, cutOff());
  if (data.quizzes.length) quizzesTable(add(page, "table"));
  add(page, "h2", "Questions to check");
  add(page, "p", questionsNote(), "quiet");
  const others = rankedQuestions.slice(flagged.length, flagged.length + HARDEST);
  questionsTable(add(page, "table"), [...flagged.slice(0, FIRST_ROWS), ...others], Infinity);
  page.append(...[...document.querySelectorAll("footer > :is(h2, p)")].map(copyOf));
}

function copyOf(element) {
  const copy = element.cloneNode(true);
  for (const each of [copy, ...copy.querySelectorAll("[id]")]) each.removeAttribute("id");
  return copy;
}

// A page that is handed on names its source and carries the warning, and no other student's name.
const handout = (draw) => (page) => {
  add(page, "p", `${document.title}. ${byId("warning").textContent}`, "quiet");
  draw(page);
};
const studentPage = (student) => handout((page) => studentSheet(page, student, Infinity));
const listPage = handout((page) => {
  add(page, "h2", listTitle(chosenSkill));
  add(page, "p", listNote(chosenSkill, cutOff()), "quiet");
  listTable(add(page, "table"), chosenSkill, cutOff(), Infinity);
  add(page, "p", notAnswered(chosenSkill), "none");
});

// The browser's own Print gives the summary, and the pages of the ticked students.
let asked = null;

function drawPaper() {
  byId("paper").replaceChildren();
  for (const draw of asked ?? [summaryPage, ...tickedByName().map(studentPage)]) draw(add(byId("paper"), "article"));
}

for (const [id, pages] of Object.entries({
  "print-summary": () => [summaryPage],
  "print-skill": () => [listPage],
  "print-student": () => [studentPage(chosenStudent)],
  print: () => tickedByName().map(studentPage),
})) {
  byId(id).onclick = () => {
    asked = pages();
    print();
  };
}
onbeforeprint = drawPaper;
onafterprint = () => { asked = null; };
matchMedia("print").onchange = ({ matches }) => matches && drawPaper();
