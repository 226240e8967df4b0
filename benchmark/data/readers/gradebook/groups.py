"""Questions that take several columns each: found by repetition, told apart by their values."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import permutations

import numpy as np
import pandas as pd

from benchmark.data.readers import labels, values
from benchmark.data.readers.gradebook.grid import Grid, Question
from benchmark.data.readers.gradebook.totals import adds_up
from benchmark.data.readers.instants import is_time
from benchmark.data.readers.q_matrix import listed_questions
from benchmark.data.readers.table import Table
from benchmark.messages import UserError

STEM = "*"
"""Stands for the question in a kind of column, as in `Points - *`. Alone it is its own column."""
NUMBER = "(marks)"
"""The kind of a column that is headed by nothing but the question's marks."""
Groups = dict[str, dict[str, str]]
"""For each question, its column of each kind."""
_CUT = re.compile(r"(?<=[\W_])|(?=[\W_])|(?<=\d)(?=\D)|(?<=\D)(?=\d)")


def grouped_questions(table: Table, grid: Grid) -> list[Question]:
    """None where the columns do not repeat, or where all of a group are parts of a question."""
    groups = _by_position(table) or _by_header(table)
    shapes = Counter(
        labels.shape(c) for c in table.rows if not _is_in(groups, c) and grid.numeric[c]
    )
    if not groups or len(groups) < max((n for s, n in shapes.items() if "#" in s), default=0):
        return []
    kinds = _Kinds(table, grid, groups)
    points, most, option, key = kinds.roles()
    if not points and not option:
        return []
    found = []
    for stem, own in groups.items():
        column = own.get(points or option or "")
        if column is None or column not in table.rows:
            continue
        marks: float | pd.Series = labels.marks_in_header(column)
        if points == NUMBER:
            marks = values.numbers(pd.Series([_header(table, column)], dtype=str))[0]
        elif most in own:
            marks = grid.each("score", [own[most]])[own[most]]
        is_alone = points and len(kinds.numeric) == 1 and " " not in stem
        found.append(
            Question(
                column if is_alone and not table.format.attempts else stem,
                column,
                marks,
                own.get(option or ""),
                table.rows[own[key]] if key in own else None,
                (*own.values(),),
            )
        )
    return found


def _is_in(groups: Groups, column: str) -> bool:
    return any(column in own.values() for own in groups.values())


def _header(table: Table, column: str) -> str:
    """As the file has it, and without the `.1` that pandas puts after one that stands again."""
    header = table.headers[column]
    before = re.sub(r"\.\d+$", "", header)
    return before if before in table.headers and not before.isdecimal() else header


def _by_position(table: Table) -> Groups:
    """Each question's own header, and after it the same headers every time, or its marks."""
    headers = {column: _header(table, column) for column in table.headers}
    counts, runs = Counter(headers.values()), list[list[tuple[str, str]]]()
    for column, header in headers.items():
        is_number = re.fullmatch(r"\d+([.,]\d+)?", header)
        if runs and (is_number or counts[header] > 1):
            runs[-1].append((NUMBER if is_number else header, column))
        else:
            runs.append([(STEM, column)])
    places = [place for place, run in enumerate(runs) if len(run) > 1]
    kinds = {tuple(kind for kind, _ in runs[place]) for place in places}
    if len(kinds) != 1 or not places[0] or len(places) != places[-1] - places[0] + 1:
        return {}
    groups = {runs[place][0][1]: dict(runs[place]) for place in places}
    if (kind := kinds.pop()) == (STEM, NUMBER):
        return groups if all(re.search(r"[\s:]", stem) for stem in groups) else {}
    return groups if len(groups) > 1 and NUMBER not in kind and len({*kind}) == len(kind) else {}


def _splits(header: str, suffix: str) -> Iterator[tuple[str, str]]:
    """Each way to see a header as a kind of column, which has no digit, and a question."""
    yield STEM, header + suffix
    cuts = [found.start() for found in _CUT.finditer(header) if 0 < found.start() < len(header)]
    spans = [(0, cut) for cut in cuts[-12:]] + [(cut, len(header)) for cut in cuts[:12]]
    spans += [(cut, len(header) - 1) for cut in cuts[:12] if header[cut - 1] in "(["]
    spans += [found.span() for found in re.finditer(r"\d+[a-z]?(?![a-z])", header)]
    for start, end in spans:
        kind, stem = header[:start] + STEM + header[end:], header[start:end]
        if stem == stem.strip(" _-") and re.search(r"\w", stem) and not re.search(r"\d", kind):
            yield kind.lower(), stem + suffix


def _by_header(table: Table) -> Groups:
    """The kinds that the most columns share. Of equals, those whose groups stand closest."""
    place = {column: place for place, column in enumerate(table.rows)}
    counts, seen = Counter(_header(table, column) for column in place), Counter[str]()
    stems: Groups = defaultdict(dict)
    for column in place:
        header = _header(table, column)
        seen[header] += 1
        for kind, stem in _splits(labels.bare(header), f" ({seen[header]})" * (seen[header] > 1)):
            stems[stem].setdefault(kind, column)
        if counts[header] > 1 and not re.search(r"\d", header):
            stems[str(seen[header])].setdefault(header.lower(), column)
    recurring = Counter(kind for own in stems.values() if len(own) > 1 for kind in own)
    alike = defaultdict(list)
    for stem, own in stems.items():
        if len(kinds := frozenset(kind for kind in own if recurring[kind] > 1)) > 1:
            alike[kinds].append(stem)

    def evidence(kinds: frozenset[str]) -> tuple[int, int, int]:
        spread = sum(np.ptp([place[stems[stem][kind]] for kind in kinds]) for stem in alike[kinds])
        return len(kinds) * len(alike[kinds]), -spread, -sum(map(len, kinds))

    shared = [kinds for kinds in alike if len(alike[kinds]) > 1]
    best = max(shared, key=evidence, default=frozenset[str]())
    groups, taken = Groups(), set[str]()
    for stem in sorted(stems if best else (), key=lambda stem: -len(stems[stem].keys() & best)):
        own = {kind: c for kind, c in stems[stem].items() if kind in best and c not in taken}
        is_like = labels.shape(stem) in map(labels.shape, list(groups)[:5])
        if len(own) > 1 or (own and is_like and "#" in labels.shape(stem)):
            groups[stem] = own
            taken |= {*own.values()}
    return dict(sorted(groups.items(), key=lambda item: min(place[c] for c in item[1].values())))


class _Kinds:
    """The values of each kind of column, as [students, questions]."""

    def __init__(self, table: Table, grid: Grid, groups: Groups) -> None:
        widest = max(groups.values(), key=len)
        whole = [own for own in groups.values() if own.keys() == widest.keys()]
        whole = [own for own in whole if all(column in table.rows for column in own.values())]
        self.table, self.grid = table, grid
        columns = {kind: [own[kind] for own in whole] for kind in widest}
        self.columns = {
            kind: own for kind, own in columns.items() if grid.filled[own].any(axis=None)
        }
        self.score = self._arrays(grid.score)
        self.code = self._arrays(grid.each("folded").where(grid.filled))
        found = self._arrays(grid.each("score"))
        self.numeric = [
            kind
            for kind, code in self.code.items()
            if 2 * np.isfinite(found[kind]).sum() >= np.isfinite(code).sum()
            and not labels.DURATION.search(kind)
        ]

    def _arrays(self, frame: pd.DataFrame) -> Mapping[str, np.ndarray]:
        return {kind: frame[own].to_numpy(float) for kind, own in self.columns.items()}

    def roles(self) -> tuple[str | None, str | None, str | None, str | None]:
        """The kinds that hold the points, the maximum, the chosen option and the key."""
        fixed = [kind for kind in self.columns if self._varieties(kind).max() <= 1]
        varying = [kind for kind in self.numeric if kind not in fixed]
        most = [kind for kind in self.numeric if labels.MAXIMUM.search(kind)] or [
            kind
            for kind in fixed
            if kind in self.numeric and self._is_wordy() and not labels.KEY.search(kind)
            and any(self._is_within(other, kind) for other in varying)
        ]  # fmt: skip
        rivals = [kind for kind in self.numeric if kind not in most[:1]]
        keys = [k for k in self.columns if k not in most and (k in fixed or labels.KEY.search(k))]
        pairs = [(o, k) for o, k in permutations(self.columns, 2) if self._agreement(o, k) > 0.1]
        pairs = [(option, key) for option, key in pairs if not {option, key} & {*most[:1]}]
        marking = [
            (self._varieties(key).sum(), points, option, key)
            for points in rivals
            for option, key in pairs
            if points not in (option, key) and self._marks(points, option, key)
        ]
        if marking:
            _, points, option, key = min(marking)
            return points, next((kind for kind in most if kind != key), None), option, key
        for option, key in pairs if self._is_wordy() else ():
            is_points = any(labels.POINTS.search(kind) for kind in rivals)
            if key in keys and option not in keys and not is_points and {*rivals} <= {option, key}:
                return None, None, option, key
        rivals = [kind for kind in rivals if kind in varying or not varying]
        earned = self._points([k for k in rivals if most and self._is_within(k, most[0])] or rivals)
        options = [
            kind
            for kind, own in self.columns.items()
            if earned and kind not in (earned, *most[:1]) and not labels.DURATION.search(kind)
            and not labels.REMARK.search(kind) and not is_time(self.table.rows[own[0]])
        ]  # fmt: skip
        options.sort(key=lambda kind: (kind in keys, kind != STEM))
        return earned, next(iter(most), None), next(iter(options), None), None

    def _points(self, rivals: list[str]) -> str | None:
        """Of several kinds of numbers, the one that the evidence singles out."""
        if len(rivals) < 2:
            return next(iter(rivals), None)
        grid, columns = self.grid, self.columns
        listed = listed_questions(self.table, [c for kind in rivals for c in columns[kind]])
        place = self.table.rows.columns.get_loc
        are_interleaved = max(place(own[0]) for own in columns.values()) < min(
            place(own[-1]) for own in columns.values()
        )
        are_attributes = self._is_wordy() and are_interleaved
        tests = [
            lambda kind: bool(labels.POINTS.search(kind)) or kind == NUMBER,
            lambda kind: not any(self._is_choice(kind, other) for other in rivals if other != kind),
            lambda kind: are_attributes and (grid.each("marks", columns[kind]) > 0).any(axis=None),
            lambda kind: are_attributes and labels.marks_in_header(columns[kind][0]) > 0,
            lambda kind: are_attributes and adds_up(grid, columns[kind]),
        ]
        if sum(bool(listed & {*columns[kind]}) for kind in rivals) > 1:
            return None
        for test in tests:
            rivals = [kind for kind in rivals if test(kind)] or rivals
            if len(rivals) == 1:
                return rivals[0]
        tops = [np.nanmax(self.score[kind], initial=1) for kind in rivals]
        are_unlike = max(tops) > (3 if are_attributes else 20) * min(tops)
        if are_unlike or (are_attributes and STEM in rivals):
            first, other = (columns[kind][0] for kind in rivals[:2])
            raise UserError(
                f"columns such as {first} and {other} could each hold a question's points; leave "
                f"one kind out, as in --ignore '{max(rivals[:2], key=len)}', or if both are "
                "questions, name them in --skills"
            )
        return None

    def _varieties(self, kind: str) -> np.ndarray:
        return pd.DataFrame(self.code[kind][:1000]).nunique().to_numpy()

    def _is_wordy(self) -> bool:
        """Whether the kinds differ by a word, and not by a letter as parts of a question do."""
        words = [{*re.findall(r"[^\W_]+", kind)} for kind in self.columns]
        own = set().union(*words) - set.intersection(*words) if words else set()
        return any(len(word.encode()) > 2 for word in own)

    def _is_within(self, kind: str, most: str) -> bool:
        found, bound = self.score[kind], self.score[most]
        return bool((found > bound).sum() <= 0.05 * (found <= bound).sum())

    def _agreement(self, kind: str, other: str) -> float:
        return (self.code[kind] == self.code[other]).sum() / np.isfinite(self.code[kind]).sum()

    def _marks(self, points: str, option: str, key: str) -> bool:
        """Whether there are points just where the option is the key."""
        known = np.isfinite(self.code[option] + self.code[key] + self.score[points])
        right = (self.code[option] == self.code[key])[known]
        return bool(known.any() and (right == (self.score[points][known] > 0)).mean() > 0.9)

    def _is_choice(self, kind: str, points: str) -> bool:
        """Whether it is seldom 0, and the points, which often are, follow from it."""
        found, earned = self.score[kind], self.score[points]
        question = np.broadcast_to(np.arange(found.shape[1]), found.shape)
        triples = pd.DataFrame({"q": question.ravel(), "x": found.ravel(), "y": earned.ravel()})
        triples = triples.dropna().drop_duplicates()
        follows = not triples.duplicated(["q", "x"]).any() and 2 * len(triples) <= found.size
        return follows and (earned == 0).sum() > 3 * (found == 0).sum()
