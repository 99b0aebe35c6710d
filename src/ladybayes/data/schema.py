"""What a model remembers of its columns."""

from collections.abc import Mapping
from enum import StrEnum


class Kind(StrEnum):
    """How a column's cells are read."""

    NUMBER = "number"
    DATE = "date"  # modelled as days since 1970-01-01, with the time of day as a fraction
    CATEGORY = "category"
    TEXT = "text"


Schema = Mapping[str, Kind]
