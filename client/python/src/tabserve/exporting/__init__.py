"""Turns a fitted scikit-learn pipeline into a version of a tabserve model.

Only fitted values are translated here. `tabserve import` checks the result against the original's
answers, and seals it. No module imports the libraries whose estimators it reads.
"""

from tabserve.exporting.errors import ExportError
from tabserve.exporting.exporter import export

__all__ = ["ExportError", "export"]
