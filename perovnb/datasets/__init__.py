"""The public tables: every loader, in one place."""

from ..data.public import (
    MissingTableError,
    fetch_all,
    load_experimental,
    load_hepatitis,
    load_ionosphere,
    load_iris,
    load_wine,
)
from ..models.datasets import load_perovskites

__all__ = [
    "MissingTableError",
    "fetch_all",
    "load_experimental",
    "load_hepatitis",
    "load_ionosphere",
    "load_iris",
    "load_perovskites",
    "load_wine",
]
