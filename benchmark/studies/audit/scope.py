"""From the audit's plan and the user's selection to runs."""

from dataclasses import replace
from typing import NamedTuple

from benchmark.data.catalog import DATASETS
from benchmark.data.splits import Split
from benchmark.models import registry
from benchmark.models.settings import parse_model
from benchmark.runs.spec import RunSpec
from benchmark.studies.audit import plan
from benchmark.studies.audit.claims import CLAIMS, PUBLISHED
from benchmark.studies.audit.plan import Setting
from benchmark.studies.selection import Selection

OURS = "Our model beats every other"


class Contrast(NamedTuple):
    claim: str
    metric: str
    model: str
    rival: str
    setting: Setting


class Scope:
    """The plan, cut down to what the user chose. Simulated data stands in for every data set."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection

    def place(self, setting: Setting) -> Setting | None:
        chosen = self.selection.datasets_of([setting.dataset])
        return setting._replace(dataset=chosen[0]) if chosen else None

    def has(self, *labels: str) -> bool:
        chosen = self.selection.models
        return not chosen or all(registry.name_in(label) in chosen for label in labels)

    def leaderboards(self) -> dict[Setting, list[str]]:
        boards = (
            (self.place(s), self.selection.models_of(m)) for s, m in plan.LEADERBOARDS.items()
        )
        return {setting: models for setting, models in boards if setting and models}

    def contrasts(self) -> list[Contrast]:
        found = [
            Contrast(claim.text, claim.metric, *pair, setting)
            for claim in CLAIMS
            for setting in claim.settings
            for pair in claim.pairs
            if setting.protocol == "paper"
            or all(registry.name_in(label) in plan.LEADERBOARDS[setting] for label in pair)
        ] + [
            Contrast(OURS, "auc", model, rival, setting)
            for model, settings in plan.OURS.items()
            for setting in settings
            for rival in plan.LEADERBOARDS[setting]
            if rival != model
        ]
        placed = (
            contrast._replace(setting=setting)
            for contrast in found
            if self.has(contrast.model, contrast.rival)
            and (setting := self.place(contrast.setting))
            and (contrast.metric != PUBLISHED or setting == contrast.setting)
        )
        return list(dict.fromkeys(placed))

    def leaks(self) -> list[tuple[plan.Leak, str]]:
        chosen = self.selection.datasets
        return [
            (leak, model)
            for leak in plan.LEAKS
            for model in leak.models
            if self.has(model) and (not chosen or DATASETS[leak.leaked.dataset].base in chosen)
        ]

    def specs(self, label: str, setting: Setting) -> list[RunSpec]:
        """One for each seed. The audit uses the shipped presets, and never the user's own."""
        model, changes = parse_model(label)
        log, fair = self.selection.log(setting.dataset), setting.protocol == "fair"
        spec = RunSpec(model, log, Split(setting.split), 0, changes=changes, fixed_test=fair)
        spec = spec.with_preset("tuned" if fair else "paper", own=False)
        return [replace(spec, seed=seed) for seed in self.selection.seeds]

    def scored_runs(self) -> list[RunSpec]:
        cells = [(m, setting) for setting, models in self.leaderboards().items() for m in models]
        cells += [(label, c.setting) for c in self.contrasts() for label in (c.model, c.rival)]
        cells += [(m, s) for leak, m in self.leaks() for s in (leak.leaked, leak.sealed)]
        specs = [spec for cell in dict.fromkeys(cells) for spec in self.specs(*cell)]
        return sorted(specs, key=lambda spec: spec.seed)

    def ablation_runs(self) -> list[RunSpec]:
        return [
            replace(spec, validation_only=True)
            for (model, setting), parts in plan.ABLATIONS.items()
            if self.has(model) and (placed := self.place(setting))
            for label in (model, *(f"{model}:{part}" for part in parts))
            for spec in self.specs(label, placed)[:3]
        ]

    def recovery_runs(self) -> list[RunSpec]:
        setting = Setting("simulated", "random", "fair")
        return [spec for m in plan.RECOVERY if self.has(m) for spec in self.specs(m, setting)]

    def split_spread_runs(self) -> list[RunSpec]:
        model, setting, times = plan.SPLIT_SPREAD
        if not self.has(model) or self.place(setting) != setting:
            return []
        specs = self.specs(model, setting)
        return [replace(specs[0], seed=seed) for seed in range(times * len(specs))]
