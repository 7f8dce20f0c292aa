"""Finds the pattern that a path, a name or a text stands for."""

import errno
import os
import re
import warnings
from typing import TypeAlias

from . import _native
from ._arguments import Cells, RuleLike, rule_of

Source: TypeAlias = str | os.PathLike[str]

# What no file's name has, or the start of an apgcode.
_TEXT = re.compile(r"[\n!]|^x[spq]\d+_[0-9a-z_]+(/|$)")
# The start of a path that goes on into a zip archive.
_ARCHIVE = re.compile(r"^(.*?\.zip)[/\\]", re.IGNORECASE)


def find(source: Source, rule: RuleLike | None) -> tuple[_native.Pattern, str]:
    """The pattern, and the rule to run it under. Warns of whatever that drops or converts."""
    if not isinstance(source, str | os.PathLike):
        raise TypeError(f"a pattern is a path, a name or a text, not {type(source).__name__}")
    rule = None if rule is None else rule_of(rule)
    is_in_archive = any(map(os.path.isfile, _ARCHIVE.findall(os.fspath(source))))
    if os.path.exists(source) or is_in_archive:
        found = _native.Pattern.open(source, rule)
    elif isinstance(source, str) and _TEXT.search(source):
        found = _native.Pattern.parse(source.encode(), rule)
    else:
        try:
            found = _native.Pattern.builtin(os.fspath(source))
        except ValueError:
            why = "No such file or built-in pattern"
            raise FileNotFoundError(errno.ENOENT, why, os.fspath(source)) from None
    rule = found.rule if rule is None else rule
    for warning in found.warnings(rule):
        warnings.warn(warning, stacklevel=3)
    return found, rule


def pattern(source: Source, rule: RuleLike | None = None) -> Cells:
    """The cells of a pattern, in the smallest array that holds them.

    `source` is a file in any format that teralife reads, a built-in name such as "glider", an
    apgcode such as "xq4_153", or a pattern's text. `rule` overrides the pattern's own.
    """
    found, rule = find(source, rule)
    return found.to_array(rule)
