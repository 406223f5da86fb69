"""The error that a user can mend."""


class UserError(Exception):
    """Its message gives the cause and the remedy. The codes are those of the library's InputError."""

    def __init__(self, message: str, code: str = "not-applicable") -> None:
        super().__init__(message)
        self.code = code
