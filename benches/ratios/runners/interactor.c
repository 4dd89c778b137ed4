/* Sends as many numbers as its input file says, and checks each reply. */

#include <stdio.h>

int main(int argc, char **argv) {
    long exchanges, reply;
    if (argc < 2 || fscanf(fopen(argv[1], "r"), "%ld", &exchanges) != 1) return 3;
    for (long number = 0; number < exchanges; number++) {
        printf("%ld\n", number);
        fflush(stdout);
        if (scanf("%ld", &reply) != 1 || reply != number + 1) return 1;
    }
    puts("-1");
}
