import math
import sys
from pathlib import Path

_, *lines = Path(sys.argv[1]).read_text().splitlines()
towns = [[int(word) for word in line.split()] for line in lines]
words = Path(sys.argv[2]).read_text().split()
if sorted(words) != sorted(str(town) for town in range(len(towns))):
    sys.exit("the tour must name each town once, from 0")
tour = [towns[int(word)] for word in words]
print("Score =", round(sum(math.dist(tour[at - 1], tour[at]) for at in range(len(tour)))))
