import random
import sys

rng = random.Random(int(sys.argv[1]))
n = rng.randint(20, 60)
print(n)
for _ in range(n):
    print(rng.randint(0, 1000), rng.randint(0, 1000))
