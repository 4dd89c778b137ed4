/* Answers each number with the next, until it reads a negative one. */

#include <stdio.h>

int main(void) {
    for (long number; scanf("%ld", &number) == 1 && number >= 0; fflush(stdout)) printf("%ld\n", number + 1);
}
