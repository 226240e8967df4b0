// What the screen and the paper both show. Each draws into the element that it is given.
const RIGHT = data.partial ? "Credit" : "Right";
const evidence = (c) => `${cell.tenths[c] / 10} of ${cell.answers[c]}`;
const underCut = (cut) => `Under ${cut}%`;
const beside = (student) => ({ "-1": "below the class average", 0: "not clearly above or below the class average", 1: "above the class average" })[student.side] ?? "";

function cellRow(row, name, c, reference) {
  const label = add(row, "th", name);
  if (standing(c)) add(label, "small", `${standing(c)} their overall level`, standing(c));
  else if (isThin(c)) add(label, "small", "few answers");
  estimate(row, cell.mastery[c], { ...(data.intervals && { low: cell.low[c], high: cell.high[c] }), thin: isThin(c), reference });
  add(row, "td", evidence(c), "number");
}

function skillsTable(table, shown, cut, drawName = (label, skill) => label.append(skill.name)) {
  const counted = data.bySkill && cut <= 100;
  const heads = [["Skill", "name"], ["Class mastery"], ["Students", "number"], counted && [underCut(cut), "number"]];
  fill(table, heads, shown, (row, skill) => {
    const label = add(row, "th");
    drawName(label, skill);
    if (isRare(skill)) add(label, "small", "too few students to rank");
    const range = skill.low !== null && { low: percent(skill.low), high: percent(skill.high) };
    if (skill.cells.length) estimate(row, percent(skill.mastery), { ...range, thin: isRare(skill) });
    else add(row, "td", "no answers", "none");
    add(row, "td", skill.cells.length.toLocaleString("en"), "number");
    if (counted) add(row, "td", skill.cells.filter((c) => cell.mastery[c] < cut).length.toLocaleString("en"), "number");
  }, { most: Infinity });
}

function quizzesTable(table) {
  fill(table, [["Quiz", "name"], ["Class average of the marks"], ["Students", "number"]], data.quizzes, (row, [name, all]) => {
    const shares = all.filter((share) => share !== null);
    add(row, "th", name);
    estimate(row, Math.round(shares.reduce((a, b) => a + b) / shares.length));
    add(row, "td", shares.length.toLocaleString("en"), "number");
  });
}

const listTitle = (skill) => `Who needs help${skill ? `: ${skill.name}` : " overall"}`;

function listNote(skill, cut) {
  const all = skill ? skill.cells.length : students.length;
  const who = cut > 100 ? `All ${count(all, "student")}` :
    `${listed(skill, cut).length.toLocaleString("en")} of ${count(all, "student")}, with ${skill ? "mastery" : "marks"} under ${cut}%`;
  const reliability = skill?.reliability ?? null;
  const trust = reliability >= 0.8 ? "well" : reliability >= 0.6 ? "roughly" : "poorly";
  return `${who}, lowest first.${reliability === null ? "" : ` The skill's own questions rank students ${trust} (reliability ${reliability.toFixed(2)}).`}`;
}

function listTable(table, skill, cut, most) {
  const options = { most, empty: "Nobody." };
  if (skill) {
    const heads = [["Student", "name"], ["Mastery"], [RIGHT, "number"]];
    return fill(table, heads, listed(skill, cut), (row, c) => cellRow(row, studentOf(c).name, c), options);
  }
  fill(table, [["Student", "name"], ["Share of the marks"], ["Answers", "number"]], listed(skill, cut), (row, student) => {
    add(row, "th", student.name);
    estimate(row, percent(student.share), { thin: student.answers < data.thin });
    add(row, "td", student.answers, "number");
  }, options);
}

function notAnswered(skill) {
  const met = new Set(skill?.cells.map(studentOf) ?? students);
  const others = studentsByName.filter((student) => !met.has(student)).map((student) => student.name);
  return others.length ? `No answers, so no estimate, for ${count(others.length, "student")}: ${someOf(others, 12)}.` : "";
}

function missed([question, m]) {
  const chosen = data.options[miss.option[m] - 1];
  const points = +(miss.credit[m] / 10000 * question.marks).toFixed(2);
  const details = [
    (points || question.marks !== 1) && `${points} of ${question.marks}`,
    chosen !== undefined && `chose ${chosen}${question.key === undefined ? "" : `, key ${question.key}`}`,
  ].filter(Boolean);
  return question.name + (details.length ? ` (${details.join(", ")})` : "");
}

function studentSheet(parent, student, most) {
  add(parent, "h2", student.name);
  const level = beside(student);
  add(parent, "p", `Overall: ${percent(student.share)}% of the marks on ${count(student.answers, "answer")}${level && `, which is ${level}`}.`);
  const sat = data.quizzes.map(([name, all]) => `${name}: ${all[student.number] === null ? "not sat" : `${all[student.number]}%`}`);
  if (sat.length) add(parent, "p", `${sat.join("; ")}.`);
  for (const [side, words] of [["below", "Below"], ["above", "Above"]]) {
    const names = student.cells.filter((c) => standing(c) === side).map((c) => skillOf(c).name);
    if (names.length) add(parent, "p", `${words} what their overall level predicts: ${names.join("; ")}.`, side);
  }
  if (data.standings && !student.cells.some(standing)) add(parent, "p", "No skill stands out from their overall level.");
  add(parent, "h3", "What to work on first");
  if (data.bySkill) skillsToWorkOn(parent, student);
  else if (miss) questionsToWorkOn(parent, student, most);
  if (!miss) add(parent, "p", "This log has too many missed answers for the page to list them.", "none");
}

function skillsToWorkOn(parent, student) {
  add(parent, "p", `${data.standings ? "Skills below their level, then the lowest" : "Lowest"} mastery first; those with few answers come last.`, "quiet");
  const rank = (c) => 1000 * (standing(c) !== "below") + 200 * isThin(c) + cell.mastery[c];
  const cells = [...student.cells].sort((a, b) => rank(a) - rank(b) || byName(skillOf(a), skillOf(b)));
  const misses = missesOf(student).sort(([a], [b]) => byName(a, b));
  const table = add(add(parent, "div", "", "scroll"), "table");
  fill(table, [["Skill", "name"], ["Mastery (| is the class)"], [RIGHT, "number"]], cells, (row, c) => {
    cellRow(row, skillOf(c).name, c, percent(skillOf(c).mastery));
    const own = misses.filter(([question]) => question.skills.includes(skillOf(c)));
    if (!own.length) return;
    row.className = "continued";
    add(Object.assign(add(add(row.parentElement, "tr", "", "missed"), "td"), { colSpan: 3 }), "small", `Missed: ${someOf(own.map(missed), 12)}`);
  }, { most: Infinity });
  const met = new Set(student.cells.map(skillOf));
  const others = skills.filter((skill) => !met.has(skill)).map((skill) => skill.name);
  if (others.length) add(parent, "p", `No answers, so no estimate, on ${count(others.length, "skill")}: ${someOf(others, 8)}.`, "none");
}

function questionsToWorkOn(parent, student, most) {
  add(parent, "p", "The questions that they missed, from those that the class found easiest.", "quiet");
  const table = add(add(parent, "div", "", "scroll"), "table");
  fill(table, [["Question"], ["The class", "number"]], missesOf(student), (row, each) => {
    const label = add(row, "th", missed(each));
    if (skills.length > 1) add(label, "small", skillNames(each[0]));
    add(row, "td", `${percent(each[0].right)}%`, "number");
  }, { most, empty: "They missed none." });
}

const skillNames = (question) => question.skills.map((skill) => skill.name).join("; ");

function questionsNote() {
  const checked = rankedQuestions.filter((question) => question.checked).length;
  const which = checked === rankedQuestions.length ? `All ${count(checked, "question")}` :
    `${checked.toLocaleString("en")} of ${count(rankedQuestions.length, "question")}`;
  return `${which} had enough answers to be checked${checked ? `, and ${flagged.length || "none"} ${flagged.length > 1 ? "are" : "is"} flagged` : ""}. ` +
    "Flagged ones come first, then the hardest, as far as their answers show it. A sound question's link to the rest of the test is above 0.";
}

function questionsTable(table, shown, most) {
  const heads = [["Question", "name"], ["Why look"], [RIGHT, "number"], ["Answers", "number"], ["Link to the rest", "number wide"]];
  fill(table, heads, shown, (row, question) => {
    const label = add(row, "th", question.name);
    if (skills.length > 1) add(label, "small", skillNames(question));
    const why = add(row, "td");
    for (const reason of question.reasons) add(why, "div", reason, "flag");
    if (!question.checked) add(why, "small", "too few answers to check");
    const chosen = question.options.map(([name, share, isKey]) => `${name}\u00a0${percent(share)}%${isKey ? "\u00a0(key)" : ""}`);
    if (chosen.length) add(why, "small", someOf(chosen, 8));
    add(row, "td", `${percent(question.right)}%`, "number");
    add(row, "td", question.answers.toLocaleString("en"), "number");
    add(row, "td", question.link?.toFixed(2) ?? "", "number wide");
  }, { most });
}
