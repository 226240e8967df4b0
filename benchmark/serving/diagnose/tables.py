"""The tables of a diagnosis, under the user's own ids."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from benchmark.data.cleaning import met_before
from benchmark.data.log import AnswerLog
from benchmark.data.names import counting_order
from benchmark.serving.diagnose.estimates import Estimates, estimates_of
from benchmark.serving.diagnose.questions import ItemAnalysis
from benchmark.serving.fitted import FittedModel
from benchmark.serving.parameters import COLUMNS, named_parameters
from edugraph_core.data import Floats, Ids

TABLES = "mastery", "students", "skills", "questions", "options", "parameters"
THIN = 3
"""Fewer answers on a skill than this are thin evidence."""
OF_A_QUESTION = "slope", "intercept", "guess", "slip"


class Tables:
    def __init__(self, log: AnswerLog, model: FittedModel) -> None:
        """The model has observed `log`. Questions go by its numbers from here on."""
        self.log, self.model = log, model
        questions = model.vocabulary.questions
        number = pd.Index(questions).get_indexer(log.question_ids)
        self.answers = replace(log.answers, question=number[log.answers.question])
        self.marks, self.key = np.ones(len(questions)), np.full(len(questions), -1)
        self.marks[number], self.key[number] = log.marks, log.key
        self.is_first = ~met_before(self.answers)
        self.items = ItemAnalysis(self.answers[self.is_first], len(questions))
        self.question_order = counting_order(questions)

    @cached_property
    def estimates(self) -> Estimates:
        return estimates_of(self.model, self.log.student_ids, self.answers)

    @cached_property
    def mastery(self) -> pd.DataFrame:
        """For each student and skill: the estimate, its 90% interval, and its evidence."""
        found, vocabulary = self.estimates, self.model.vocabulary
        row, cell = vocabulary.domain.cells_of(self.answers)
        pair = np.searchsorted(found.student * len(vocabulary.skills) + found.skill, cell)
        credit, pairs = self.answers.correct[row], len(found.skill)
        answers = np.bincount(pair, minlength=pairs)
        columns = {
            "student": pd.Categorical.from_codes(found.student, self.log.student_ids),
            "skill": pd.Categorical.from_codes(found.skill, vocabulary.skills),
            "mastery": found.mastery.round(4),
            "answers": answers,
            "thin": answers < THIN,
            "low": found.low.round(4),
            "high": found.high.round(4),
            "standing": pd.Categorical.from_codes(found.standing + 1, ["below", "", "above"]),
            "right": np.bincount(pair[credit == 1], minlength=pairs),
        }
        if self.log.partial_credit:
            columns["credit"] = np.bincount(pair, credit, pairs).round(4)
        return pd.DataFrame(columns)

    def shares(self, group: Ids, groups: int) -> Floats:
        """The share of the marks that each group of answers got; NaN where it has none."""
        marks = self.marks[self.answers.question]
        got, most = (np.bincount(group, x, groups) for x in (marks * self.answers.correct, marks))
        return got / np.where(most > 0, most, np.nan)

    @cached_property
    def students(self) -> pd.DataFrame:
        level, error = self.estimates.level or (np.nan, np.nan)
        columns = {
            "student": self.log.student_ids,
            "answers": np.bincount(self.answers.student),
            "share": self.shares(self.answers.student, self.log.domain.students),
            "level": level,
            "level_se": error,
        }
        return pd.DataFrame(columns).round(4)

    @cached_property
    def skills(self) -> pd.DataFrame:
        """Over the students who answered on the skill."""
        found, names = self.estimates, self.model.vocabulary.skills
        answers = self.mastery["answers"].to_numpy()
        students = np.bincount(found.skill[answers > 0], minlength=len(names))
        total = np.bincount(found.skill, found.mastery * (answers > 0), len(names))
        mean = total / np.where(students, students, np.nan)
        reach = np.nan if found.class_error is None else ndtri(0.95) * found.class_error
        columns = {
            "skill": names,
            "students": students,
            "answers": np.bincount(found.skill, answers, len(names)).astype(int),
            "mastery": mean,
            "reliability": np.nan if found.reliability is None else found.reliability,
            "low": (mean - reach).clip(0, 1),
            "high": (mean + reach).clip(0, 1),
        }
        return pd.DataFrame(columns).round(4)

    @cached_property
    def questions(self) -> pd.DataFrame:
        """Difficulty is the share of its marks that the training students would miss."""
        vocabulary, answers = self.model.vocabulary, self.answers
        count, skills = len(vocabulary.questions), vocabulary.skills
        table = pd.DataFrame(
            {
                "question": pd.Series(vocabulary.questions),
                "skills": [
                    "; ".join(sorted(skills[k] for k in own)) for own in vocabulary.question_skills
                ],
                "difficulty": pd.Series(self.model.saved.about.difficulty),
                "answers": np.bincount(answers.question, minlength=count),
                "share_correct": self.shares(answers.question, count).round(4),
            }
        ).join(self.items.flags())
        keys = self._options[self._options["suggested"]]
        key, likelier = np.full(count, -1), self.estimates.likelier_skill
        key[keys["question"]] = keys["option"]
        table["suggested_key"] = np.array([*self.log.option_names, ""])[key]
        table["suggested_skill"] = "" if likelier is None else np.array([*skills, ""])[likelier]
        for name, rows in self.parameters.groupby("parameter"):
            if name in OF_A_QUESTION:
                own = rows.set_index("question").reindex(table["question"])
                table[name], table[f"{name}_se"] = own["value"].array, own["se"].array
        return table.iloc[self.question_order].reset_index(drop=True)

    @cached_property
    def _options(self) -> pd.DataFrame:
        option = np.full(len(self.log), -1) if self.log.option is None else self.log.option
        return self.items.options(option[self.is_first], self.key)

    @cached_property
    def options(self) -> pd.DataFrame:
        """For a file of chosen options: who chose each, on first attempts."""
        place = self.question_order.argsort()[self._options["question"]]
        rows = self._options.iloc[np.argsort(place, kind="stable")].reset_index(drop=True)
        return rows.assign(
            question=np.array(self.model.vocabulary.questions)[rows["question"]],
            option=np.array(self.log.option_names, str)[rows["option"]],
        )[["question", "option", "is_key", "share", "discrimination"]].round(4)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        """Every parameter that the model names, with its standard error where it has one."""
        if not self.model.entry.estimates:
            return pd.DataFrame(columns=COLUMNS)
        names = self.model.vocabulary
        return named_parameters(self.estimates.model, names.questions, names.skills).round(5)
