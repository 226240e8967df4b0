"""The audit's tables, from the record alone."""

from functools import cached_property

import pandas as pd

from benchmark.models import registry
from benchmark.reports.claims import counts
from benchmark.reports.layout import title, where, with_interval
from benchmark.reports.table import Table, number, spread
from benchmark.studies.audit import plan
from benchmark.studies.audit.claims import OUR_QUESTION
from benchmark.studies.audit.plan import Setting
from benchmark.studies.audit.scope import OURS, Scope
from benchmark.studies.audit.study import ABLATIONS, CONTRASTS, LEAKS, RECOVERY
from benchmark.studies.audit.verdicts import judged, judged_claims, judged_contrasts
from benchmark.studies.record import AUDIT_RUNS, Record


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

    @cached_property
    def claims(self) -> pd.DataFrame:
        return judged_claims(self.contrasts)

    def verdicts(self) -> Table:
        """Of the papers' claims."""
        return counts(self.claims[self.claims["source"] != OUR_QUESTION])

    def margins(self) -> Table:
        """Our models against the three best others of each leaderboard."""
        ours = self.contrasts[self.contrasts["claim"] == OURS]
        return Table.of(
            {
                "Model": title(row.model),
                "Data": where(row),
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
        rows = judged(rows, pd.Series(len(rows), rows.index)) if len(rows) else rows
        return Table.of(
            {
                "Leak": row.leak,
                "Model": title(registry.name_in(row.model)),
                "AUC with": number(row.leaked, 4),
                "AUC without": number(row.sealed, 4),
                "Worth": with_interval(row),
            }
            for row in rows.itertuples()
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
                        "Data": where(setting),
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
