"""Sends each value home, but does not look again at the one that it gets back."""

n = int(input())
p = [0, *map(int, input().split())]
swaps = []
for i in range(1, n + 1):
    j = p[i]
    if j != i:
        p[i], p[j] = p[j], p[i]
        swaps.append((i, j))
print(len(swaps))
for i, j in swaps:
    print(i, j)
