"""Forgets that two negative numbers give a positive product."""

input()
a = sorted(map(int, input().split()))
print(a[-1] * a[-2])
