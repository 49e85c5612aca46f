"""The error that a user can mend."""


class UserError(ValueError):
    """A mistake in input or settings. Its message is shown alone, so it names the cause and the cure."""
