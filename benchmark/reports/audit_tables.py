"""The audit's tables, from the record alone."""

from functools import cached_property

import pandas as pd

from benchmark.data.catalog import DATASETS
from benchmark.models import registry
from benchmark.reports.claims import claims_frame, claims_table
from benchmark.reports.ranked_table import title, with_interval
from benchmark.reports.table import Table, number, spread
from benchmark.studies.audit import plan
from benchmark.studies.audit.measures import MEASURES
from benchmark.studies.audit.plan import Setting
from benchmark.studies.audit.scope import OURS, Scope
from benchmark.studies.audit.study import ABLATIONS, CONTRASTS, LEAKS, RECOVERY
from benchmark.studies.audit.verdicts import judged, judged_contrasts
from benchmark.studies.record import AUDIT_RUNS, Record


def where(dataset: str, split: str) -> str:
    return f"{DATASETS[dataset].title}, {split}"


class Tables:
    """Each method gives a table, which is empty where the record lacks its numbers."""

    def __init__(self, record: Record, scope: Scope) -> None:
        self.record, self.scope = record, scope

    @cached_property
    def boards(self) -> dict[Setting, pd.DataFrame]:
        runs = self.record[AUDIT_RUNS]
        runs = runs[(runs["test_set"] == "fixed") & runs["seed"].isin(self.scope.selection.seeds)]
        found = {
            s: runs[
                (runs["dataset"] == s.dataset)
                & (runs["split"] == s.split)
                & runs["model"].isin(models)
            ]
            for s, models in self.scope.leaderboards().items()
        }
        return {setting: rows for setting, rows in found.items() if len(rows)}

    @cached_property
    def contrasts(self) -> pd.DataFrame:
        """In the plan's order."""
        keys = ["claim", "metric", "model", "rival", *Setting._fields]
        wanted = pd.DataFrame([(*c[:-1], *c.setting) for c in self.scope.contrasts()], columns=keys)
        if CONTRASTS not in self.record:
            return wanted[:0]
        return wanted.merge(judged_contrasts(self.record[CONTRASTS]), on=keys)

    def claims(self) -> pd.DataFrame:
        return self.contrasts[self.contrasts["claim"] != OURS]

    @cached_property
    def judged_claims(self) -> pd.DataFrame:
        return claims_frame(self.claims(), self.record)

    def verdicts(self) -> Table:
        return claims_table(self.judged_claims, ours=False)

    def questions(self) -> Table:
        return claims_table(self.judged_claims, ours=True)

    def comparisons(self, rows: pd.DataFrame) -> Table:
        return Table.of(
            {
                "Protocol": row.protocol,
                "Data": where(row.dataset, row.split),
                "Model": title(row.model),
                "Rival": MEASURES[row.metric].level or title(row.rival),
                f"Difference in {MEASURES[row.metric].title}": with_interval(row),
                "Seeds": row.seeds,
                "Verdict": row.verdict,
            }
            for row in rows.itertuples()
        )

    def margins(self) -> Table:
        """Our models against the three best others of each leaderboard."""
        ours = self.contrasts[self.contrasts["claim"] == OURS]
        return Table.of(
            {
                "Model": title(row.model),
                "Data": where(row.dataset, row.split),
                "Rival": title(row.rival),
                "Difference in AUC": with_interval(row),
            }
            for _, rows in ours.groupby(["model", "dataset", "split"], sort=False)
            for row in rows.nsmallest(3, "difference").itertuples()
        )

    def _rows(self, name: str) -> pd.DataFrame:
        rows = self.record[name] if name in self.record else pd.DataFrame({"model": []})
        return rows[rows["model"].map(self.scope.has).astype(bool)]

    def leaks(self) -> Table:
        rows = self._rows(LEAKS)
        return Table.of(
            {
                "Leak": row.leak,
                "Model": title(registry.name_in(row.model)),
                "AUC with": number(row.leaked, 4),
                "AUC without": number(row.sealed, 4),
                "Worth": with_interval(row),
            }
            for row in (
                judged(rows, pd.Series(len(rows), rows.index)) if len(rows) else rows
            ).itertuples()
        )

    def ablations(self) -> Table:
        rows, table = self._rows(ABLATIONS), []
        for (model, planned), parts in plan.ABLATIONS.items():
            if not len(rows) or not (setting := self.scope.place(planned)):
                continue
            here = rows[(rows["dataset"] == setting.dataset) & (rows["split"] == setting.split)]
            auc = here.pivot(index="seed", columns="model", values="auc")
            for part in (part for part in parts if f"{model}:{part}" in auc):
                change = auc[f"{model}:{part}"] - auc[model]
                table.append(
                    {
                        "Model": title(model),
                        "Data": where(setting.dataset, setting.split),
                        "Validation AUC": number(auc[model].mean(), 4),
                        "Ablation": part,
                        "Change in AUC": spread(change.mean(), change.std(), 4),
                    }
                )
        return Table.of(table)

    def recovery(self) -> Table:
        rows = self._rows(RECOVERY)
        return Table.of(
            {"Model": title(model), "Correlation": spread(own.mean(), own.std())}
            for model in plan.RECOVERY
            if len(rows) and len(own := rows["correlation"][rows["model"] == model])
        )
