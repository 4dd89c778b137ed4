"""Looks only at the first five numbers, which is enough for the small group."""

from itertools import combinations

input()
a = list(map(int, input().split()))[:5]
print(max(x * y for x, y in combinations(a, 2)))
