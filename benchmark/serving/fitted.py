"""A fitted model: it observes answers, and says what students will get right."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from benchmark.data.log import AnswerLog
from benchmark.data.readers.cells import text_of
from benchmark.messages import UserError, note
from benchmark.models import registry
from benchmark.models.settings import model_class
from benchmark.outputs import Output
from benchmark.serving import mastery
from benchmark.serving.frames import Frame
from benchmark.serving.saved import SavedModel
from benchmark.serving.vocabulary import Vocabulary
from edugraph_core.data import Answers, Floats, Ids, Queries
from edugraph_core.predictor import Predictor

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NO_ANSWERS = Answers.unanswered(*np.empty((2, 0), np.int64))
LONGEST_TRAJECTORY = {"tracing": 20_000, "diagnosis": 2_000}
"""A diagnosis model takes each step's history afresh."""


class FittedModel:
    """A prediction is a function of the saved state and of that student's history alone."""

    def __init__(self, saved: SavedModel) -> None:
        about = saved.about
        self.saved, self.entry = saved, registry.entry(about.model)
        self.vocabulary = Vocabulary(
            about.questions, about.skills, about.question_skills, about.ordered
        )
        kind, tracing = model_class(about.model), self.entry.kind == "tracing"
        config = kind.Config(**about.settings)
        self._as_saved = Predictor(kind, config, self.vocabulary.domain, saved.state, tracing)
        self.predictor = self._as_saved
        self.histories: dict[str, Answers] = {}

    @classmethod
    def restore(cls, folder: Path) -> "FittedModel":
        saved = SavedModel.read(folder)
        if saved.about.model not in registry.MODELS:
            raise UserError(f"{folder} holds {saved.about.model}; give its file with --plugin")
        try:
            model = cls(saved)
            built = model.predictor.model.state()
            if built.keys() - saved.state.keys():
                raise KeyError(min(built.keys() - saved.state.keys()))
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

    @cached_property
    def trained(self) -> Any:
        """The model itself, on the questions and skills that it was trained on."""
        return self._as_saved.model

    @property
    def students(self) -> list[str]:
        return list(self.histories)

    @property
    def unseen_questions(self) -> list[str]:
        """Those that it has observed and was not trained on."""
        return self.vocabulary.questions[len(self.saved.about.questions) :]

    @property
    def unseen_skills(self) -> list[str]:
        return self.vocabulary.skills[len(self.saved.about.skills) :]

    def predict(self, queries: pd.DataFrame) -> Floats:
        """For each student and question, the chance of a right answer if it came next."""
        frame = Frame(queries, self.saved.about.reading)
        students, questions = frame.ids("student"), frame.ids("question")
        vocabulary, predictor = self._knowing(questions, frame)
        names, student = _numbered(students)
        question = np.array([vocabulary.number[name] for name in questions], np.int64)
        history, seen = self.history_of(names)
        return self._chances(predictor, names, history, Queries(student, seen[student], question))

    def observe(self, answers: pd.DataFrame | AnswerLog) -> None:
        """Append answers to their students' histories, in the order given. Nothing is retrained."""
        if isinstance(answers, AnswerLog):
            if self.vocabulary.ordered and not answers.domain.ordered:
                raise UserError(
                    "the model was trained on answers in order, so the file needs an order or "
                    "time column"
                )
            names, questions, rows = answers.student_ids, answers.question_ids, answers.answers
            self.vocabulary, self.predictor = self._knowing(questions, answers)
        else:
            frame = Frame(answers, self.saved.about.reading)
            (names, student), asked = _numbered(frame.ids("student")), frame.ids("question")
            questions, question = _numbered(asked)
            rows = Answers(student, question, frame.correct(), frame.seconds(), frame.timestamps())
            rows = rows[np.argsort(student, kind="stable")]
            self.vocabulary, self.predictor = self._knowing(asked, frame)
        numbers = np.array([self.vocabulary.number[name] for name in questions], np.int64)
        rows = replace(rows, question=numbers[rows.question])
        edges = np.searchsorted(rows.student, np.arange(len(names) + 1)).tolist()
        for name, (start, end) in zip(names, pairwise(edges), strict=True):
            new, old = rows[start:end], self.histories.get(name)
            self.histories[name] = new if old is None else Answers.joined([old, new])

    def mastery(self, students: Iterable[Any] | None = None) -> pd.DataFrame:
        """For each student, by default all, the share of each skill's questions expected right."""
        if students is None:
            students = self.students
        elif isinstance(students, str) or not isinstance(students, Iterable):
            students = [students]
        names = list(dict.fromkeys(map(text_of, students)))
        history, seen = self.history_of(names)
        found = self.shares(names, history, np.arange(len(names)), seen)
        return self._by_skill("student", pd.array(names, str), found)

    def trajectory(self, student: Any) -> pd.DataFrame:
        """The student's mastery of each skill after each of their answers, from step 1."""
        names = [text_of(student)]
        history, _ = self.history_of(names)
        if len(history) > (most := LONGEST_TRAJECTORY[self.entry.kind]):
            raise UserError(
                f"{names[0]} is past the limit of {most:,} answers for this model's trajectory; "
                "observe fewer of them"
            )
        steps = np.arange(len(history)) + 1
        return self._by_skill("step", steps, self.shares(names, history, 0 * steps, steps))

    def plot_trajectory(self, student: Any) -> "Figure":
        from benchmark.reports.trajectory import trajectory_figure

        if (history := self.histories.get(text_of(student))) is None:
            raise UserError(f"the model has observed no answer of {student!r}")
        row, skill = self.vocabulary.domain.skills_of(history.question)
        skills = np.array(self.vocabulary.skills)[skill]
        answers = pd.DataFrame({"step": row + 1, "skill": skills, "correct": history.correct[row]})
        return trajectory_figure(text_of(student), self.trajectory(student), answers)

    def save(self, folder: str | Path, *, overwrite: bool = False) -> None:
        """Write what training found. No student's id, answers or own parameters are part of it."""
        if not self.can_be_saved:
            raise UserError(f"{self.saved.about.model} declares that it cannot be saved")
        Output(Path(folder), overwrite).write(self.saved.files())

    def history_of(self, students: Sequence[str]) -> tuple[Answers, Ids]:
        """Their answers, with students numbered as given, and how many each has."""
        own = [self.histories.get(name, NO_ANSWERS) for name in students]
        seen = np.array([len(answers) for answers in own], np.int64)
        student = np.repeat(np.arange(len(own)), seen)
        return replace(Answers.joined([NO_ANSWERS, *own]), student=student), seen

    def shares(self, names: Sequence[str], history: Answers, student: Ids, seen: Ids) -> Floats:
        """[students, skills]: mastery after `seen` answers."""
        about, domain = self.saved.about, self.vocabulary.domain
        if about.mastery == "typical question" and len(student):
            own = mastery.own_mastery(self.predictor, history, student, seen)
            return mastery.on_typical_questions(own, domain, len(about.questions))
        if self.entry.profiles and len(student):
            return mastery.own_mastery(self.predictor, history, student, seen)
        return mastery.expected_shares(
            lambda asked: self._chances(self.predictor, names, history, asked),
            domain,
            np.array(about.difficulty),
            student,
            seen,
        )

    def _chances(
        self, predictor: Predictor, names: Sequence[str], history: Answers, asked: Queries
    ) -> Floats:
        return predictor(history, asked)

    def _knowing(
        self, questions: list[str], source: Frame | AnswerLog
    ) -> tuple[Vocabulary, Predictor]:
        """The model with any new questions, which are reported and count as typical ones."""
        known = self.vocabulary
        if all(name in known.number for name in questions):
            return known, self.predictor
        links = source.links(questions) if isinstance(source, Frame) else source.links()
        vocabulary = known.extended(questions, links)
        for kind in ("questions", "skills"):
            if new := getattr(vocabulary, kind)[len(getattr(known, kind)) :]:
                note(
                    f"{len(new):,} {kind} are new to the model and count as typical, "
                    f"such as {new[0]}"
                )
        return vocabulary, self._as_saved.widened(vocabulary.domain)

    def _by_skill(self, column: str, labels: Any, found: Floats) -> pd.DataFrame:
        row, skill = np.indices(found.shape).reshape(2, -1)
        skills = pd.array(self.vocabulary.skills, str).take(skill)
        return pd.DataFrame({column: labels.take(row), "skill": skills, "mastery": found.ravel()})


def _numbered(ids: list[str]) -> tuple[list[str], Ids]:
    numbers: dict[str, int] = {}
    found = [numbers.setdefault(name, len(numbers)) for name in ids]
    return list(numbers), np.array(found, np.int64)
