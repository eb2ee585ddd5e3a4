"""How rows are cut into chunks, and sequences into padded batches."""

from collections.abc import Iterator, Sequence

import numpy as np

from sentex_tf.engines.base import Row

# A batch ends where more than this share of it would be padding, unless it is still small.
_MAX_PADDING = 0.1
_SMALL_BATCH = 256


def group_abstracts(rows: Sequence[Row]) -> list[list[int]]:
    """Return the row indexes of each abstract. A position of 0 begins a new one."""
    abstracts: list[list[int]] = []
    for index, row in enumerate(rows):
        if row.abstract_position == 0 or (row.abstract_position > 0 and not abstracts):
            abstracts.append([])
        if row.abstract_position >= 0:
            abstracts[-1].append(index)
    return abstracts


def chunk_rows(rows: Sequence[Row], size: int) -> Iterator[Sequence[Row]]:
    """Cut `rows` into runs of at most `size`. Only an abstract longer than that is cut through."""
    first_of = {i: one[0] for one in group_abstracts(rows) for i in range(one[0], one[-1] + 1)}
    start = 0
    while start < len(rows):
        end = start + size
        if first_of.get(end, start) > start:
            end = first_of[end]
        yield rows[start:end]
        start = end


def length_batches(
    lengths: Sequence[int], batch_tokens: int, padding: bool = True
) -> Iterator[list[int]]:
    """Yield indexes in batches of similar length, each within `batch_tokens` once padded.

    Without `padding`, the lengths in a batch are equal.
    """
    batch: list[int] = []
    real = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        length = lengths[index]
        padded = (len(batch) + 1) * length
        wasteful = padded > _SMALL_BATCH and real + length < (1 - _MAX_PADDING) * padded
        uneven = not padding and real + length < padded
        if batch and (padded > batch_tokens or wasteful or uneven):
            yield batch
            batch, real = [], 0
        batch.append(index)
        real += length
    if batch:
        yield batch


def pad(sequences: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Stack `(length, ...)` arrays with zeros at their ends; return that and the padding mask."""
    lengths = np.array([len(sequence) for sequence in sequences])
    mask = np.arange(lengths.max()) < lengths[:, None]
    padded = np.zeros((*mask.shape, *sequences[0].shape[1:]), sequences[0].dtype)
    for row, sequence in zip(padded, sequences, strict=True):
        row[: len(sequence)] = sequence
    return padded, mask
