"""Always goes to the nearest town that is left."""

import math

towns = [[int(word) for word in input().split()] for _ in range(int(input()))]
tour = [0]
left = list(range(1, len(towns)))
while left:
    tour.append(min(left, key=lambda town: math.dist(towns[tour[-1]], towns[town])))
    left.remove(tour[-1])
print(*tour)
