"""Everything that the record holds."""

from contextlib import suppress

from benchmark.audit.product import Audit
from benchmark.figures.product import Figures
from benchmark.messages import UserError
from benchmark.reports.data_table import DataTable
from benchmark.reports.papers import GCKT_TABLE2, TABLE2, TABLE3
from benchmark.reports.product import Product, render
from benchmark.reports.record import Record
from benchmark.reports.selection import Selection
from benchmark.reports.settings_table import SettingsTable

PAPERS: list[Product] = [DataTable(), TABLE2, TABLE3, Figures(), SettingsTable(), GCKT_TABLE2]
"""What `reproduce` makes."""
PRODUCTS = {product.name: product for product in (*PAPERS, Audit())}


def recorded_texts(record: Record) -> dict[str, str]:
    """Every table for which the record has numbers, as it ought to stand in `results/`."""
    texts: dict[str, str] = {}
    for products in (*([product] for product in PRODUCTS.values()), PAPERS):
        with suppress(UserError):
            texts |= render(products, record, Selection())
    return texts
