"""Prefix sums, kept in 32 bits to save memory. They overflow."""

from ctypes import c_int32

n, q = map(int, input().split())
prefix = (c_int32 * (n + 1))()
for i, number in enumerate(map(int, input().split())):
    prefix[i + 1] = prefix[i] + number
for _ in range(q):
    left, right = map(int, input().split())
    print(prefix[right] - prefix[left - 1])
