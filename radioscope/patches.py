"""The connected patches of a mask that comes a block of rows at a time."""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from radioscope.numerics import Array


def patch_boxes(masks: Iterable[Array]) -> Array:
    """The box around each, as [patch, row or column, start or stop], by their first cells."""
    boxes, joins, above = [], [np.empty((2, 0), int)], np.array([-1])
    first = count = 0
    for mask in masks:
        labels, more = ndimage.label(mask)
        top, bottom = (np.where(row, row - 1 + count, -1) for row in labels[[0, -1]])
        joins.append(np.array(np.broadcast_arrays(above, top))[:, (above >= 0) & (top >= 0)])
        found = [
            ((first + rows.start, first + rows.stop), (columns.start, columns.stop))
            for rows, columns in ndimage.find_objects(labels)
        ]
        boxes.append(np.array(found, int).reshape(-1, 2, 2))
        first, count, above = first + len(mask), count + more, bottom
    pieces, pairs, owners = np.concatenate(boxes), np.hstack(joins), np.arange(count)
    # Pieces that touch take the lower of their owners, until all agree.
    while (owners[pairs[0]] != owners[pairs[1]]).any():
        lower = owners[pairs].min(axis=0)
        for side in pairs:
            np.minimum.at(owners, side, lower)
    whole = pieces.copy()
    np.minimum.at(whole[..., 0], owners, pieces[..., 0])
    np.maximum.at(whole[..., 1], owners, pieces[..., 1])
    return whole[np.unique(owners)]
