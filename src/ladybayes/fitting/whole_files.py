"""Labelled files, read whole and by the rules of `fit`, for work that cannot stream."""

from ladybayes.data.labels import Labels
from ladybayes.data.table import Table
from ladybayes.fitting.files import FileSource
from ladybayes.i18n import _
from ladybayes.io import sources
from ladybayes.io.reader import TableReader, tell_of_skipped_rows
from ladybayes.progress import progress_bar


def read_whole(source: FileSource) -> tuple[Table, Labels]:
    """The table's `source_rows` count the rows that were left out too."""
    reader = source.reader
    with progress_bar(_("Reading")) as show:
        batches = reader.retrying(lambda: list(reader.map(source.split, show)))
    tell_of_skipped_rows(reader.skipped_rows)
    table, labels = source.joined(batches)
    table.source_rows = reader.row_numbers(len(table)) - 1
    return table, labels


def read_alike(files: sources.Source, like: FileSource) -> tuple[Table, Labels]:
    """Read files by the names, kinds and spellings of a source that has been read.

    They may lack any column but the target.
    """
    kinds = {name: parser.kind for name, parser in like.reader.parsers.items() if parser.kind}
    spellings = like.reader.inference.to_remember(kinds)
    reader = TableReader(files, like.reader.options, like=kinds, spellings=spellings, may_lack=True)
    reader.find(like.target)  # which raises if it is absent
    reader.read_as_labels(like.target)
    return read_whole(FileSource(reader, like.target))
