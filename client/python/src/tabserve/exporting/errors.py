"""What a refused export raises."""


class ExportError(ValueError):
    """Nothing was written. `path` names the step at fault, as in "prep__num__scaler", if one is."""

    def __init__(self, message: str, path: str = "") -> None:
        super().__init__(message)
        self.path = path
