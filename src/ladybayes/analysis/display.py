"""Results that show themselves, in a terminal and in a notebook."""


class Displayed:
    """Gives a result the text and the HTML that `views.sheets` lays out for it."""

    def __str__(self) -> str:
        from ladybayes.views.sheets import sheet_of

        return sheet_of(self).text()

    def _repr_html_(self) -> str:
        from ladybayes.views.sheets import sheet_of

        return sheet_of(self).html()
