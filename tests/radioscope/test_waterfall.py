"""The waterfall is read a block at a time, and must show what it would show whole."""

import numpy as np
import pytest
from scipy import ndimage

from radioscope.patches import patch_boxes
from radioscope.table import Table
from radioscope.waterfall import Waterfall


@pytest.mark.parametrize("share", [0, 0.3, 0.6, 1])
def test_patches_join_across_blocks(share):
    mask = np.random.default_rng(0).random((200, 30)) < share
    slices = ndimage.find_objects(ndimage.label(mask)[0])

    boxes = patch_boxes(np.array_split(mask, 23))

    assert boxes.tolist() == [[[side.start, side.stop] for side in box] for box in slices]


def test_a_long_table_gives_its_peaks_and_its_mean():
    powers, table = np.random.default_rng(0).random((7001, 8), np.float32), Table(8)
    for rows in np.array_split(powers, 9):
        table.add(rows)
    waterfall = Waterfall(table, 8, 1e6, 1.0)

    assert np.array_equal(waterfall.peaks(1100), np.maximum.reduceat(powers, range(0, 7001, 7)))
    assert waterfall.mean_spectrum() == pytest.approx(powers.mean(axis=0), rel=1e-4)
