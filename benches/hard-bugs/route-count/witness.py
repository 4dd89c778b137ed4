# 64 triangles in a row: exactly 2^64 routes.
print(129, 192, 1)
for a in range(1, 129, 2):
    print(a, a + 1)
    print(a + 1, a + 2)
    print(a, a + 2)
