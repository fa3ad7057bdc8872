"""How a transfer reports its progress. The command line passes a meter that draws it."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager

Advance = Callable[[int], None]
Meter = Callable[[str, int, str], AbstractContextManager[Advance]]
"""Takes a label, a total and its unit."""


@contextmanager
def no_meter(label: str, total: int, unit: str) -> Iterator[Advance]:
    yield lambda _: None


@contextmanager
def byte_meter(meter: Meter, label: str, total: int) -> Iterator[Advance]:
    """Is advanced in bytes by one thread, and shows a unit that suits the total."""
    step, unit = (10**6, "MB") if total >= 10**7 else (10**3, "kB")
    done = 0
    with meter(label, total // step, unit) as advance:

        def add(count: int) -> None:
            nonlocal done
            before, done = done, min(total, done + count)
            advance(done // step - before // step)

        yield add
