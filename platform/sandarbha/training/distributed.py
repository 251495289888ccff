"""Collective operations over the training workers. Outside a distributed run, a process is the only worker."""

from typing import TypeVar

Value = TypeVar("Value")


def rank_and_world_size() -> tuple[int, int]:
    """Return this worker's rank, counted from 0, and the number of workers."""
    from torch import distributed

    return (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)


def all_gather(value: Value) -> list[Value]:
    """Return every worker's value, in order of rank. Every worker must call it, with something picklable."""
    from torch import distributed

    values = [value] * rank_and_world_size()[1]
    if len(values) > 1:
        distributed.all_gather_object(values, value)
    return values
