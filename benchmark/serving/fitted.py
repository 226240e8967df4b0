"""A fitted model: it observes answers, and says what students will get right."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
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
from benchmark.data.readers.observed import Frame, Observed, numbered
from benchmark.data.readers.options import Reading
from benchmark.messages import UserError, note
from benchmark.outputs import Output
from benchmark.serving import mastery
from benchmark.serving.histories import History, as_frame, columns_of, joined, overlap
from benchmark.serving.origins import origins_of
from benchmark.serving.parameters import named_parameters
from benchmark.serving.saved import SavedModel
from benchmark.serving.updating import updated
from benchmark.serving.vocabulary import Vocabulary
from edugraph_core.data import Answers, Floats, Ids, Queries, positions
from edugraph_core.predictor import Predictor

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NO_ANSWERS = Answers.unanswered(*np.empty((2, 0), np.int64))
LONGEST_TRAJECTORY = {"tracing": 20_000, "diagnosis": 2_000}
"""A diagnosis model takes each step's history afresh."""
FEW_STUDENTS = 50
"""So many are predicted one by one, each from a tracer's memory of them."""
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
        self._remembers = self.predictor.remembers
        self._lock = threading.Lock()
        self._trained_on = vocabulary
        self._known = Known(vocabulary, self.predictor)
        self._histories: dict[str, History] = {}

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

    @property
    def parameters(self) -> pd.DataFrame:
        """What it learned, for a model whose parameters have names."""
        if not (self.entry.estimates or hasattr(self.trained, "skill_parameters")):
            raise UserError(f"the parameters of {self.saved.about.model} have no names")
        return named_parameters(self.trained, self.saved.about.questions, self.saved.about.skills)

    def predict(self, queries: pd.DataFrame) -> Floats:
        """For each student and question, the chance of a right answer if it came next.

        It comes at its `timestamp`, or else straight after the student's last answer.
        """
        frame = self.frame(queries)
        (names, student), questions = numbered(frame.ids("student")), frame.ids("question")
        when = frame.timestamps()
        with self._lock:
            known = self._knowing(self._known, questions, lambda: frame.links(questions))
            question = np.array([known.vocabulary.number[name] for name in questions], np.int64)
            own = [self._histories.get(name) or History() for name in names]
            seen = np.array([len(history) for history in own], np.int64)
            asked = Queries(student, seen[student], question, when)
            if self._remembers and len(own) <= FEW_STUDENTS and seen.all():
                return _from_memories(known.predictor.model, own, asked)
            columns = [history.columns for history in own]
        return self._chances(known, names, joined(columns)[0], asked)

    def observe(self, answers: pd.DataFrame | AnswerLog) -> None:
        """Append answers to their students' histories, in the order given. Nothing is retrained."""
        self._append(self._read(answers))

    def _read(self, answers: pd.DataFrame | AnswerLog) -> Observed:
        if not isinstance(answers, AnswerLog):
            return self.frame(answers).answers(partial_credit=self.entry.partial_credit)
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
        return Observed(log.student_ids, log.question_ids, log.answers, log.links)

    def _append(self, observed: Observed) -> None:
        with self._lock:
            self._known = self._knowing(self._known, observed.questions, observed.links)
            for name, columns in _by_student(observed, self._known.vocabulary):
                self._histories.setdefault(name, History()).append(columns)

    def count_as_learned(self) -> None:
        """Mark the answers that it holds as ones that training has taken in."""
        with self._lock:
            for history in self._histories.values():
                history.learned = len(history)

    def update(self, answers: pd.DataFrame | AnswerLog) -> "FittedModel":
        """A new model, which has learned these answers and those that this one has observed.

        Answers that a student's history already ends with are not taken twice.
        """
        observed = self._read(answers)
        with self._lock:
            vocabulary = self._known.vocabulary
            histories = {name: history.copy() for name, history in self._histories.items()}
        # From the trained one, so that a question that was met without skills can get its own.
        links = pd.concat([vocabulary.links(len(self.saved.about.questions)), observed.links()])
        questions = [*vocabulary.questions, *observed.questions]
        vocabulary = self._trained_on.extended(questions, links, known_too=True)
        for name, columns in _by_student(observed, vocabulary):
            history = histories.setdefault(name, History())
            history.append(columns[:, overlap(history.columns, columns) :])
        if not histories:
            raise UserError("there are no answers to update the model with")
        rows = joined([history.columns for history in histories.values()])[0]
        learned = np.array([history.learned for history in histories.values()])
        fresh = positions(rows.student) >= learned[rows.student]
        newer = FittedModel(
            updated(self.saved, self.predictor, vocabulary, rows, fresh), self.origins
        )
        newer._histories = histories
        newer.count_as_learned()
        return newer

    def answers(self, students: Iterable[Any] | None = None) -> pd.DataFrame:
        """What it has observed of these students, by default all, in the form of `observe`."""
        names = self._names(students)
        known, history, _ = self.history_of(names)
        separator = self.reading.skill_separator or (self.reading.shown or {}).get(
            "skill_separator"
        )
        return as_frame(history, names, known.vocabulary, separator or ";")

    def forget(self, students: Iterable[Any]) -> None:
        """Drop these students' answers. What training learned from them stays."""
        names = self._names(() if students is None else students)
        with self._lock:
            for name in names:
                self._histories.pop(name, None)

    def _names(self, students: Any) -> list[str]:
        """From None for all, one id, or several."""
        if students is None:
            return self.students
        is_one = isinstance(students, str) or not isinstance(students, Iterable)
        return list(dict.fromkeys(map(text_of, [students] if is_one else students)))

    def mastery(self, students: Iterable[Any] | None = None) -> pd.DataFrame:
        """For each student, by default all, the share of each skill's questions expected right."""
        names = self._names(students)
        known, history, seen = self.history_of(names)
        found = self.shares(known, names, history, np.arange(len(names)), seen)
        table = _by_skill(known, "student", pd.array(names, str), found)
        if hasattr(known.predictor.kind, "known"):
            model: Any = known.predictor.model
            student, skill = np.indices(found.shape).reshape(2, -1)
            table["known"] = model.known(history, student, seen[student], skill)
        return table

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
            known, held = self._known, self._histories
            columns = [(held.get(name) or History()).columns for name in students]
        return known, *joined(columns)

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


def _by_student(observed: Observed, vocabulary: Vocabulary) -> Iterator[tuple[str, Floats]]:
    """Each student's answers as a history holds them, with the vocabulary's numbers."""
    numbers = np.array([vocabulary.number[name] for name in observed.questions], np.int64)
    rows, names = observed.answers, observed.students
    columns = columns_of(replace(rows, question=numbers[rows.question]))
    edges = np.searchsorted(rows.student, np.arange(len(names) + 1)).tolist()
    for name, (start, end) in zip(names, pairwise(edges), strict=True):
        if end > start:
            yield name, columns[:, start:end]


def _from_memories(model: Any, histories: list[History], asked: Queries) -> Floats:
    chances = np.empty(len(asked.student))
    for student, history in enumerate(histories):
        own = asked.student == student
        chances[own] = model.predict_from(history.memory(model), asked.take(own))
    return chances


def _by_skill(known: Known, column: str, labels: Any, found: Floats) -> pd.DataFrame:
    row, skill = np.indices(found.shape).reshape(2, -1)
    skills = pd.array(known.vocabulary.skills, str).take(skill)
    return pd.DataFrame({column: labels.take(row), "skill": skills, "mastery": found.ravel()})
