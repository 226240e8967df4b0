"""What each axis of a model's arrays runs over, and how a state takes new questions and skills."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from edugraph_core.data import Answers, Domain, Mask, stand_in

Weights = dict[str, np.ndarray]
Unit = Literal["students", "answers", "links", "questions", "skills"]
Fill = Literal["mean", "constant"]


class Axis(NamedTuple):
    """It has `each` entries for every one of `unit`."""

    unit: Unit
    each: int = 1
    in_blocks: bool = False
    """Whether entry j of item i is at `i + j * items`, and not at `i * each + j`."""


QUESTIONS, SKILLS = Axis("questions"), Axis("skills")

Axes = Mapping[str, tuple[Axis | None, ...]]
"""By array. None is an axis of fixed length, and an array that has no other kind is left out."""
Build = Callable[[Domain, Answers], Weights]


def student_axes(build: Build, domain: Domain) -> Axes:
    """The arrays that grow with the students, or with their answers."""
    two, three = replace(domain, students=2), replace(domain, students=3)
    rows = stand_in(domain, 2)
    larger: dict[Unit, Weights] = {
        "students": build(three, rows),
        "answers": build(three, stand_in(domain, 3)),
    }
    return _grown(build(two, rows), larger)


def content_axes(build: Build, domain: Domain) -> Axes:
    """The arrays that grow with the question-skill links, the questions or the skills."""

    def built(on: Domain) -> Weights:
        students = max(20, on.questions)  # so that every question has answers
        return build(replace(on, students=students), stand_in(on, students))

    new = domain.skills
    base = domain.with_question([new])
    larger: dict[Unit, Weights] = {
        "links": built(domain.with_question([0, new])),
        "questions": built(base.with_question([0])),
        "skills": built(domain.with_question([new, new + 1])),
    }
    return _grown(built(base), larger)


def _grown(arrays: Weights, larger: Mapping[Unit, Weights]) -> Axes:
    """`larger` has the same arrays with one more of each unit. The first to add to an axis wins."""

    def axis(name: str, place: int) -> Axis | None:
        length = arrays[name].shape[place]
        growth = (Axis(unit, other[name].shape[place] - length) for unit, other in larger.items())
        return next((found for found in growth if found.each > 0), None)

    axes = {name: tuple(axis(name, n) for n in range(x.ndim)) for name, x in arrays.items()}
    return {name: own for name, own in axes.items() if any(own)}


def extended(
    array: np.ndarray,
    axes: tuple[Axis | None, ...],
    old: Domain,
    new: Domain,
    fill: Fill,
) -> np.ndarray:
    """`array` with entries for what `new` adds after `old`: the others' mean, or zeros."""
    for place, axis in enumerate(axes):
        if axis is None or not (added := getattr(new, axis.unit) - getattr(old, axis.unit)):
            continue
        blocks = np.array_split(array, axis.each if axis.in_blocks else 1, place)
        widths = [(0, 0)] * array.ndim
        widths[place] = 0, added * axis.each // len(blocks)
        array = np.concatenate([np.pad(block, widths, fill) for block in blocks], place)
        if axis.unit == "links":  # a known question's further skill goes among the old links
            links, earlier = (d.link_question * new.skills + d.link_skill for d in (new, old))
            is_new = ~np.isin(links, earlier)
            order = np.argsort(_spread(is_new, axis), kind="stable")
            padded = np.argsort(_spread(np.sort(is_new), axis), kind="stable")
            array = array.take(padded[np.argsort(order)], place)
    return array


def marked(axes: tuple[Axis | None, ...], chosen: Mapping[str, Mask]) -> Mask:
    """The entries that belong to any `chosen` question, skill or link. It broadcasts."""
    mask = np.zeros([1] * len(axes), bool)
    for place, axis in enumerate(axes):
        if axis:
            shape = [-1 if other == place else 1 for other in range(len(axes))]
            mask = mask | _spread(chosen[axis.unit], axis).reshape(shape)
    return mask


def _spread(of_items: Mask, axis: Axis) -> Mask:
    return np.tile(of_items, axis.each) if axis.in_blocks else of_items.repeat(axis.each)
