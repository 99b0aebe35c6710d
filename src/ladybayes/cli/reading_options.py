"""The options for reading a file."""

from ladybayes.cli.options import flag, option, option_group
from ladybayes.i18n import N_
from ladybayes.io.options import ReadOptions

reading_options = option_group(
    "reading",
    ReadOptions,
    flag("--no-header", N_("The first row is data. Columns are column_1, column_2...")),
    option("--header-row", "N", N_("The line with the names."), type=int),
    option("--data-row", "N", N_("The line where the data starts."), type=int),
    option("--sheet", "NAME", N_("A sheet's name or number.")),
    option("--encoding", "NAME", N_("Such as gbk or cp1252.")),
    option("--separator", "CHAR", N_("Between cells, or tab or space.")),
    option("--decimal", ".|,", N_("The decimal mark.")),
    option("--date-order", "dmy|mdy|ymd", N_("For 01/02/24.")),
    option("--missing", "TEXT", N_("A cell that means no value. Repeatable."), multiple=True),
    option("--categories", "COL", N_("Read a column as names. Repeatable."), multiple=True),
    flag("--skip-bad-rows", N_("Leave out rows with too few or too many cells.")),
)
