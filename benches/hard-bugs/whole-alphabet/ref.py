import string

s = input()
print(next((c for c in string.ascii_uppercase + string.ascii_lowercase if c not in s), "-"))
