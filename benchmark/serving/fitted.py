"""A fitted model: it observes answers, and says what students will get right."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from benchmark.data.credit import require_right_or_wrong
from benchmark.data.defaults import TEST_ROW, without_test_rows
from benchmark.data.log import AnswerLog
from benchmark.data.readers.cells import text_of
from benchmark.data.readers.observed import Frame, numbered
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError, note
from benchmark.outputs import Output
from benchmark.serving import mastery
from benchmark.serving.origins import origins_of
from benchmark.serving.saved import SavedModel
from benchmark.serving.vocabulary import Vocabulary
from edugraph_core.data import Answers, Floats, Ids, Queries
from edugraph_core.predictor import Predictor

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NO_ANSWERS = Answers.unanswered(*np.empty((2, 0), np.int64))
LONGEST_TRAJECTORY = {"tracing": 20_000, "diagnosis": 2_000}
"""A diagnosis model takes each step's history afresh."""
Links = Callable[[], pd.DataFrame | None]
"""Gives the skills of some questions, which only new ones need."""


class Known(NamedTuple):
    """Questions and skills, and the predictor for just those. They are replaced together."""

    vocabulary: Vocabulary
    predictor: Predictor


class FittedModel:
    """A prediction is a function of the saved state and of that student's history alone.

    Threads may share it. What was learned never changes. The histories and the ids met since
    training are behind one lock, and a call works on what they were at one moment.
    """

    def __init__(self, saved: SavedModel, origins: tuple[str, ...]) -> None:
        about, kind = saved.about, saved.entry.model_class()
        self.saved, self.entry, self.origins = saved, saved.entry, origins
        vocabulary = Vocabulary(about.questions, about.skills, about.question_skills, about.ordered)
        config, tracing = kind.Config(**about.settings), self.entry.kind == "tracing"
        self.predictor = Predictor(kind, config, vocabulary.domain, saved.state, tracing)
        """On the questions and skills that it was trained on."""
        self.reading = Reading.of(about.reading)
        self._lock = threading.Lock()
        self._known = Known(vocabulary, self.predictor)
        self._histories: dict[str, Answers] = {}

    @classmethod
    def restore(cls, folder: Path, name: str | None = None) -> "FittedModel":
        saved = SavedModel.read(folder, name)
        try:
            model = cls(saved, origins_of("restore", folder, Reading()))
            if missing := model.trained.state().keys() - saved.state.keys():
                raise KeyError(min(missing))
            model.predictor(NO_ANSWERS, Queries(*np.zeros((3, 1), np.int64)))
        except Exception as error:
            cause = " ".join(repr(error).split())[:300]
            raise UserError(
                f"what {folder} holds does not fit {saved.about.model} ({cause}); train again"
            ) from error
        return model

    @property
    def can_be_saved(self) -> bool:
        return self.entry.saving

    @property
    def trained(self) -> Any:
        """The model itself."""
        return self.predictor.model

    @property
    def vocabulary(self) -> Vocabulary:
        """With the questions and skills that it has observed since."""
        return self._known.vocabulary

    @property
    def students(self) -> list[str]:
        with self._lock:
            return list(self._histories)

    @property
    def unseen_questions(self) -> list[str]:
        """Those that it has observed and was not trained on."""
        return self.vocabulary.questions[len(self.saved.about.questions) :]

    @property
    def unseen_skills(self) -> list[str]:
        return self.vocabulary.skills[len(self.saved.about.skills) :]

    def frame(self, rows: pd.DataFrame) -> Frame:
        return Frame(rows, self.reading, self.vocabulary.skills)

    def predict(self, queries: pd.DataFrame) -> Floats:
        """For each student and question, the chance of a right answer if it came next."""
        frame = self.frame(queries)
        students, questions = frame.ids("student"), frame.ids("question")
        names, student = numbered(students)
        known, history, seen = self.history_of(names)
        known = self._knowing(known, questions, lambda: frame.links(questions))
        question = np.array([known.vocabulary.number[name] for name in questions], np.int64)
        return self._chances(known, names, history, Queries(student, seen[student], question))

    def observe(self, answers: pd.DataFrame | AnswerLog) -> None:
        """Append answers to their students' histories, in the order given. Nothing is retrained."""
        if isinstance(answers, AnswerLog):
            if self.vocabulary.ordered and not answers.domain.ordered:
                raise UserError(
                    "the model was trained on answers in order, so the file needs an order or "
                    "time column"
                )
            log = without_test_rows(answers)
            if not self.entry.partial_credit:
                require_right_or_wrong(log)
            if log is not answers:
                note(f"{len(answers) - len(log):,} rows left out: {TEST_ROW}")
            self._append(log.student_ids, log.question_ids, log.answers, log.links)
        else:
            self._append(*self.frame(answers).answers(partial_credit=self.entry.partial_credit))

    def _append(self, names: list[str], questions: list[str], rows: Answers, links: Links) -> None:
        edges = np.searchsorted(rows.student, np.arange(len(names) + 1)).tolist()
        with self._lock:
            self._known = known = self._knowing(self._known, questions, links)
            numbers = np.array([known.vocabulary.number[name] for name in questions], np.int64)
            rows = replace(rows, question=numbers[rows.question])
            for name, (start, end) in zip(names, pairwise(edges), strict=True):
                new, old = rows[start:end], self._histories.get(name)
                self._histories[name] = new if old is None else Answers.joined([old, new])

    def mastery(self, students: Iterable[Any] | None = None) -> pd.DataFrame:
        """For each student, by default all, the share of each skill's questions expected right."""
        if students is None:
            students = self.students
        elif isinstance(students, str) or not isinstance(students, Iterable):
            students = [students]
        names = list(dict.fromkeys(map(text_of, students)))
        known, history, seen = self.history_of(names)
        found = self.shares(known, names, history, np.arange(len(names)), seen)
        return _by_skill(known, "student", pd.array(names, str), found)

    def trajectory(self, student: Any) -> pd.DataFrame:
        """The student's mastery of each skill after each of their answers, from step 1."""
        name = text_of(student)
        return self._trajectory(name, *self.history_of([name])[:2])

    def _trajectory(self, name: str, known: Known, history: Answers) -> pd.DataFrame:
        if len(history) > (most := LONGEST_TRAJECTORY[self.entry.kind]):
            raise UserError(
                f"{name} is past the limit of {most:,} answers for this model's trajectory; "
                "observe fewer of them"
            )
        steps = np.arange(len(history)) + 1
        return _by_skill(
            known, "step", steps, self.shares(known, [name], history, 0 * steps, steps)
        )

    def plot_trajectory(self, student: Any) -> "Figure":
        from benchmark.reports.trajectory import trajectory_figure

        name = text_of(student)
        known, history, _ = self.history_of([name])
        if not len(history):
            raise UserError(f"the model has observed no answer of {student!r}")
        row, skill = known.vocabulary.domain.skills_of(history.question)
        skills = np.array(known.vocabulary.skills)[skill]
        answers = pd.DataFrame({"step": row + 1, "skill": skills, "correct": history.correct[row]})
        return trajectory_figure(name, self._trajectory(name, known, history), answers)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write what training found. No student's id, answers or own parameters are part of it."""
        if not self.can_be_saved:
            raise UserError(f"{self.saved.about.model} declares that it cannot be saved")
        Output(Path(folder), overwrite, self.origins).write(self.saved.files())

    def history_of(self, students: Sequence[str]) -> tuple[Known, Answers, Ids]:
        """At one moment: the ids, these students' answers numbered as given, and their counts."""
        with self._lock:
            known, own = self._known, [self._histories.get(name, NO_ANSWERS) for name in students]
        seen = np.array([len(answers) for answers in own], np.int64)
        student = np.repeat(np.arange(len(own)), seen)
        return known, replace(Answers.joined([NO_ANSWERS, *own]), student=student), seen

    def shares(
        self, known: Known, names: Sequence[str], history: Answers, student: Ids, seen: Ids
    ) -> Floats:
        """[students, skills]: mastery after `seen` answers."""
        if hasattr(known.predictor.kind, "reported_mastery") and len(student):
            return mastery.reported_mastery(known.predictor, history, student, seen)
        return mastery.expected_shares(
            lambda asked: self._chances(known, names, history, asked),
            known.vocabulary.domain,
            np.array(self.saved.about.difficulty),
            student,
            seen,
        )

    def _chances(
        self, known: Known, names: Sequence[str], history: Answers, asked: Queries
    ) -> Floats:
        return known.predictor(history, asked)

    def _knowing(self, known: Known, questions: list[str], links: Links) -> Known:
        """With any new questions, which are reported and count as typical ones."""
        if all(name in known.vocabulary.number for name in questions):
            return known
        vocabulary = known.vocabulary.extended(questions, links())
        for kind in ("questions", "skills"):
            if new := getattr(vocabulary, kind)[len(getattr(known.vocabulary, kind)) :]:
                note(f"{len(new):,} {kind} are new to the model, such as {new[0]}")
        return Known(vocabulary, self.predictor.extended(vocabulary.domain))


def _by_skill(known: Known, column: str, labels: Any, found: Floats) -> pd.DataFrame:
    row, skill = np.indices(found.shape).reshape(2, -1)
    skills = pd.array(known.vocabulary.skills, str).take(skill)
    return pd.DataFrame({column: labels.take(row), "skill": skills, "mastery": found.ravel()})
