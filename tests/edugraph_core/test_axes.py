import numpy as np
import pytest

from edugraph_core.axes import QUESTIONS, SKILLS, Axis, extended, marked
from edugraph_core.data import Domain


@pytest.mark.parametrize(
    ("axis", "array", "expected"),
    [
        (Axis("links"), [1, 2], [1, 0, 2, 0]),
        (Axis("links", 2), [1, 2, 3, 4], [1, 2, 0, 0, 3, 4, 0, 0]),
        (Axis("links", 2, in_blocks=True), [1, 2, 3, 4], [1, 0, 2, 0, 3, 0, 4, 0]),
    ],
)
def test_a_known_questions_further_skill_takes_its_place_among_the_links(axis, array, expected):
    old = Domain(0, 2, 2, np.array([0, 1]), np.array([0, 1]), ordered=True)
    new = Domain(0, 3, 2, np.array([0, 0, 1, 2]), np.array([0, 1, 1, 0]), ordered=True)
    assert extended(np.array(array), (axis,), old, new, "constant").tolist() == expected


def test_an_entry_is_marked_by_any_of_its_axes():
    chosen = {"questions": np.array([True, False]), "skills": np.array([False, True])}
    assert marked((QUESTIONS, SKILLS), chosen).tolist() == [[True, True], [False, True]]
    assert marked((None, Axis("skills", 2)), chosen).tolist() == [[False, False, True, True]]
