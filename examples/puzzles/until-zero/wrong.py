# Keeps what a longer list left in the array.
values = [0] * 100
while n := int(input()):
    values[:n] = map(int, input().split())
    print(max(values))
