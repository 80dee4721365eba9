import numpy as np
import pytest
import tilt2048

BOARD = np.array([[1, 1, 0, 0], [15, 15, 0, 0], [0, 0, 0, 0], [0, 0, 0, 0]])


def test_slides_are_broadcast_and_pass_32768():
    slid, rewards = tilt2048.slide(BOARD, [0, 1, 2, 3])
    assert rewards.tolist() == [0, 65540, 0, 65540] and slid.dtype == np.uint8
    assert np.array_equal(slid[0], BOARD) and slid[1, :, 3].tolist() == [2, 16, 0, 0]
    assert np.array_equal(slid[2], np.roll(BOARD, 2, axis=0)) and slid[3, :, 0].tolist() == [2, 16, 0, 0]


@pytest.mark.parametrize("dtype", ["i1", "u2", ">i4", "u8"])
def test_any_integers_and_any_stride(dtype):
    boards = np.stack([BOARD.T, BOARD, BOARD[::-1].T]).astype(dtype)[::2].swapaxes(1, 2)
    assert tilt2048.legal_actions(boards).tolist() == [[False, True, True, True], [True, True, False, True]]


def test_mask_classes():
    boards = np.zeros((4, 4, 4), int)
    boards[:2] = BOARD
    boards[1, 3, 2] = boards[2, 1, 1] = boards[2, 1, 2] = 20
    assert tilt2048.mask_classes(boards).tolist() == ["edge-aligned", "one-off", "opening-only", "other"]


@pytest.mark.parametrize(
    "boards, actions, words",
    [
        (BOARD[0], 0, r"\[4\]"),
        (BOARD * 256, 0, r"tile 3840 at \[1, 0\]"),
        (BOARD / 2, 0, "float64"),
        (BOARD, 4, "action 4"),
        (BOARD, [0, -1], "action -1 at index 1"),
        ([BOARD] * 3, [0, 1], "do not fit"),
    ],
)
def test_wrong_arguments_are_named(boards, actions, words):
    with pytest.raises(ValueError, match=words):
        tilt2048.slide(boards, actions)


@pytest.mark.parametrize("size", [(4, 4), (3, 3), (2, 8), (5, 3)])
def test_turned_actions_do_on_turned_boards_what_the_actions_do(size):
    rng = np.random.default_rng(0)
    boards = rng.integers(4, size=(50, *size))
    actions = rng.integers(4, size=50)
    images, turned = tilt2048.symmetries(boards, actions)
    assert len({image.tobytes() for image in images}) == (8 if size[0] == size[1] else 4)
    assert np.array_equal(images[0], boards) and np.array_equal(images, tilt2048.symmetries(boards))
    slid = tilt2048.slide(boards, actions)[0]
    assert np.array_equal(tilt2048.slide(images, turned)[0], tilt2048.symmetries(slid))
    assert np.array_equal(
        tilt2048.legal_actions(boards)[np.arange(50), actions], (slid != boards).any((1, 2))
    )


def test_spawns_are_every_free_cell_with_a_2_and_a_4():
    index, boards, chances = tilt2048.spawns([[[3, 3], [3, 3]], [[0, 3], [3, 0]]])
    assert index.tolist() == [1] * 4 and chances.tolist() == [0.45, 0.05] * 2
    assert boards.reshape(4, 4).tolist() == [[1, 3, 3, 0], [2, 3, 3, 0], [0, 3, 3, 1], [0, 3, 3, 2]]
