# Counts a coin once, however far it goes.
n = int(input())
coins = list(map(int, input().split()))
share = sum(coins) // n
print(sum(max(pile - share, 0) for pile in coins))
