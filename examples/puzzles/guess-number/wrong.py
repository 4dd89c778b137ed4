"""Keeps a guess that was too low in the range, and so never guesses n."""

low, high, reply = 1, int(input()), ""
while reply != "=":
    guess = (low + high) // 2
    print(guess, flush=True)
    reply = input()
    low, high = (low, guess - 1) if reply == "<" else (guess, high)
