"""What graupel raises. A bad argument of a call is a plain TypeError or ValueError."""

from graupel._runtime import Error

__all__ = ["CompileError", "Error", "IllegalTransformation", "NoEffectWarning", "SourceWarning"]

Error.__module__ = "graupel"
Error.__doc__ = "A refusal by graupel. The message names the cause."


class CompileError(Error):
    """A source cannot be lifted or read, or a library cannot be built."""


class IllegalTransformation(Error):
    """A pass or a schedule was refused; `reason` says why."""

    def __init__(self, reason: str) -> None:
        super().__init__(reason)
        self.reason = reason


class NoEffectWarning(UserWarning):
    """A pass was asked for, and found nothing to do."""


class SourceWarning(UserWarning):
    """A source was lifted, but the host may give it another meaning."""
