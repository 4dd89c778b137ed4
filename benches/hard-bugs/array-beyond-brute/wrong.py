from collections import Counter

input()
a = [None] * 100005
for i, x in enumerate(input().split()):
    a[i] = x
print(sum(c * (c - 1) // 2 for x, c in Counter(a).items() if x))
