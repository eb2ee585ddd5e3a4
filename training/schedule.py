"""Which examples each training step takes. It depends on the seed alone, so a run can resume."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from training.examples import Group, Stream

# Groups are sorted by length within pools of this many, which keeps batches mixed.
_POOL = 48


@dataclass(frozen=True, slots=True)
class Step:
    epoch: int
    task: str
    groups: tuple[Group, ...]


def plan_steps(
    streams: Sequence[Stream],
    epochs: int,
    batch_size: int,
    seed: int,
    length: Callable[[str], int],
) -> list[Step]:
    """Return every step of a run. Streams are mixed batch by batch.

    Args:
        batch_size: The sentences that a batch aims at; groups are never cut.
        length: Gives a text's number of tokens.
    """
    random = np.random.default_rng(seed)
    draws = [_shuffled_forever(stream.groups, random) for stream in streams]
    steps: list[Step] = []
    for epoch in range(epochs):
        batches = []
        for stream, draw in zip(streams, draws, strict=True):
            groups = [next(draw) for _ in range(round(stream.passes * len(stream.groups)))]
            ordered = [
                group
                for start in range(0, len(groups), _POOL)
                for group in sorted(
                    groups[start : start + _POOL],
                    key=lambda group: max(length(example.text) for example in group),
                    # Going up and down in turn keeps a batch that spans two pools even.
                    reverse=bool(start // _POOL % 2),
                )
            ]
            batches += [Step(epoch, stream.task, batch) for batch in _fill(ordered, batch_size)]
        steps += [batches[index] for index in random.permutation(len(batches))]
    return steps


def _shuffled_forever(groups: Sequence[Group], random: np.random.Generator) -> Iterator[Group]:
    while groups:
        yield from (groups[index] for index in random.permutation(len(groups)))


def _fill(groups: Sequence[Group], batch_size: int) -> Iterator[tuple[Group, ...]]:
    batch: list[Group] = []
    size = 0
    for group in groups:
        if batch and size + len(group) / 2 > batch_size:
            yield tuple(batch)
            batch, size = [], 0
        batch.append(group)
        size += len(group)
    if batch:
        yield tuple(batch)
