"""The errors that users see. Each message is one line that names the cause and the remedy.

They subclass ValueError and RuntimeError because a LangGraph server hides the message of any other class.
"""


class UsageError(ValueError):
    """The call or its settings are wrong. Nothing was spent."""


class FatalError(RuntimeError):
    """No worker can go on until the operator acts, as with a bad key. The run stays resumable."""


class CallFailed(RuntimeError):
    """One model, search or page call failed for good. The run records that and goes on."""

    # The service turned the request away. After any other failure it may have done the work, and billed for it.
    unbilled = False


class PassingFault(CallFailed):
    """A failure that waiting may cure."""

    def __init__(self, message: str, retry_after: float | None = None) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class BudgetSpent(CallFailed):
    """A call was not made, or was stopped, to keep within the budget. The message is the name of the setting."""
