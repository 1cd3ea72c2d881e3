"""Prints a table that reads well on a terminal and is Markdown too."""

from collections.abc import Sequence


def print_table(title: str, rows: Sequence[Sequence[str]]) -> None:
    """The first row is the heading, and the first column holds the names."""
    widths = [max(3, *map(len, column)) for column in zip(*rows, strict=True)]
    rule = ["-" * widths[0], *(":".rjust(width, "-") for width in widths[1:])]
    print(f"\n{title}\n")
    for name, *cells in (rows[0], rule, *rows[1:]):
        numbers = (cell.rjust(width) for cell, width in zip(cells, widths[1:], strict=True))
        print("|", " | ".join([name.ljust(widths[0]), *numbers]), "|", flush=True)
