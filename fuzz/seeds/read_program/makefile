a.o: a.c \
 b\ c.h
