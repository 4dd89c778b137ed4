# A long, narrow grid: cheap across, dear and random along.
import random

r = random.Random(1)
h, w = 10, 10000
e = [(x * h + y, x * h + y + 1, 1) for x in range(w) for y in range(1, h)]
e += [(v, v + h, r.randint(1, 10**6)) for v in range(1, h * (w - 1) + 1)]
r.shuffle(e)
print(h * w, len(e))
for x in e:
    print(*x)
