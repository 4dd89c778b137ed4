from itertools import accumulate

n = int(input())
coins = list(map(int, input().split()))
share = sum(coins) // n
print(sum(map(abs, accumulate(pile - share for pile in coins))))
