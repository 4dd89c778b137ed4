"""Keeps a guess that was too high in the range, and so may need one too many."""

low, high, reply = 1, int(input()), ""
while reply != "=":
    guess = (low + high) // 2
    print(guess, flush=True)
    reply = input()
    low, high = (low, guess) if reply == "<" else (guess + 1, high)
