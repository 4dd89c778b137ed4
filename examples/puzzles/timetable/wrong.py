# Forgets midnight.
name, time = input().split(",")
delay = int(input()) if input() == "late" else 0
hours, minutes = divmod(int(time[:2]) * 60 + int(time[3:]) + delay, 60)
print(f"{hours:02}:{minutes:02}", name)
