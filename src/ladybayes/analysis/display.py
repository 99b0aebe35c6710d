"""Results that show themselves, in a terminal and in a notebook."""

from typing import Any


class Displayed:
    """Gives a result the text and the HTML that `views.sheets` lays out for it."""

    def sheet(self, **options: Any) -> Any:
        from ladybayes.analysis.sheets import sheet_of

        return sheet_of(self, **options)

    def __str__(self) -> str:
        return str(self.sheet().text())

    def _repr_html_(self) -> str:
        return str(self.sheet().html())
