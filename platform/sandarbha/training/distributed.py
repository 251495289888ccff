"""What workers tell each other. Outside a run, a process is a team of one."""

from typing import Any


def rank_and_world_size() -> tuple[int, int]:
    """This worker's rank, and the number of workers."""
    from torch import distributed

    return (distributed.get_rank(), distributed.get_world_size()) if distributed.is_initialized() else (0, 1)


def all_gather(own: Any) -> list[Any]:
    """Every worker's value, by rank. Every worker must call it."""
    from torch import distributed

    everyone = [own] * rank_and_world_size()[1]
    if len(everyone) > 1:
        distributed.all_gather_object(everyone, own)
    return everyone
