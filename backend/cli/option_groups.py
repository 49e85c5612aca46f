"""Options that several commands share, and that each takes as one parameter."""

import functools
import inspect
from collections.abc import Callable, Iterable
from typing import Any

Command = Callable[..., None]


def option_group(
    name: str, options: Iterable[inspect.Parameter], gather: Callable[..., Any]
) -> Callable[[Command], Command]:
    """Give a command these options in place of the parameter `name`, which gets what `gather` makes of them."""
    group = list(options)

    def decorate(command: Command) -> Command:
        @functools.wraps(command)
        def wrapped(**arguments: Any) -> None:
            gathered = gather(**{option.name: arguments.pop(option.name) for option in group})
            command(**arguments, **{name: gathered})

        own = inspect.signature(command).parameters.values()
        every = [
            p.replace(kind=p.KEYWORD_ONLY) for one in own for p in (group if one.name == name else [one])
        ]
        wrapped.__dict__["__signature__"] = inspect.Signature(every)
        wrapped.__annotations__ = {parameter.name: parameter.annotation for parameter in every}
        return wrapped

    return decorate
