"""What a model of right and wrong asks of a log. Reading this imports nothing heavy."""

from typing import TYPE_CHECKING

from benchmark.messages import UserError

if TYPE_CHECKING:
    from benchmark.data.log import AnswerLog


def require_right_or_wrong(log: "AnswerLog") -> None:
    """Stop at the first row with partial credit, and say which `--pass-mark` would settle it."""
    if not log.partial_credit:
        return
    partial = (log.answers.correct % 1).nonzero()[0]
    first = partial[log.source_row[partial].argmin()]
    question = log.answers.question[first]
    name, marks = log.question_ids[question], log.marks[question]
    if name in log.reading.get("shown", {}).get("highest", {}):
        advice = f"the lowest score that is right, as in --pass-mark {marks / 2:g}"
    else:
        advice = "the lowest share of a question's marks that is right, as in --pass-mark 0.5"
    raise UserError(
        f"row {log.source_row[first]} of {log.name}, question {name}: "
        f"'{log.answers.correct[first] * marks:.4g}' of {marks:g} is partial credit, and this "
        f"model takes only right and wrong; give {advice}"
    )
