stack = []
for c in input():
    if c in "ace":
        stack.append(chr(ord(c) + 1))
    else:
        assert stack and stack.pop() == c
assert not stack
