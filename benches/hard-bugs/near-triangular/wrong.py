from math import sqrt

print(int((sqrt(8 * int(input()) + 1) - 1) / 2))
