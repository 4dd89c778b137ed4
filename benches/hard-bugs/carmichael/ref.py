from math import isqrt

n = int(input())
print("Yes" if all(n % p for p in range(2, isqrt(n) + 1)) else "No")
