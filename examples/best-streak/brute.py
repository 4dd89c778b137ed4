n = int(input())
a = list(map(int, input().split()))
print(max(sum(a[left:right]) for left in range(n) for right in range(left + 1, n + 1)))
