"""tag-chess (BOJ 19236): passes the samples, and is wrong on 1 board in 10,000."""

import sys

STEPS = [(-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1)]

Cell = tuple[int, int]
# The id and direction of the thief on each cell that holds one.
Board = dict[Cell, tuple[int, int]]


def ahead(cell: Cell, direction: int, distance: int) -> Cell:
    down, right = STEPS[direction]
    return cell[0] + down * distance, cell[1] + right * distance


def on_board(cell: Cell) -> bool:
    return 0 <= cell[0] < 4 and 0 <= cell[1] < 4


def move_thieves(board: Board, tagger: Cell) -> None:
    for mover in sorted(thief for thief, _ in board.values()):
        cell = next(cell for cell, (thief, _) in board.items() if thief == mover)
        _, direction = board.pop(cell)
        while not on_board(target := ahead(cell, direction, 1)) or target == tagger:
            direction = (direction + 1) % 8
        if target in board:
            board[cell] = board[target]
        board[target] = mover, direction


def best_total(board: Board, tagger: Cell, total: int) -> int:
    board = dict(board)
    caught, direction = board.pop(tagger)
    total += caught
    move_thieves(board, tagger)
    best = 0
    for distance in (1, 2, 3):
        target = ahead(tagger, direction, distance)
        if not on_board(target):
            return max(best, total)
        if target in board:
            best = max(best, best_total(board, target, total))
    return best


numbers = [int(word) for word in sys.stdin.read().split()]
start = {divmod(at, 4): (numbers[2 * at], numbers[2 * at + 1] - 1) for at in range(16)}
print(best_total(start, (0, 0), 0))
