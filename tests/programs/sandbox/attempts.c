/* Tries each thing that the sandbox rules on, against the canaries of mod.rs. */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

static char done[1000];

static void attempt(const char *name, int succeeded) {
    if (succeeded) sprintf(done + strlen(done), *done ? " %s" : "%s", name);
}

static const char *path(const char *format, const char *variable) {
    static char text[1000];
    sprintf(text, format, getenv(variable));
    return text;
}

static const char *users(const char *name) {
    return strcat((char *)path("%s/", "FOLDER"), name);
}

static int sends(int type) {
    struct sockaddr_in address = {AF_INET, htons(atoi(getenv(type == SOCK_STREAM ? "TCP" : "UDP")))};
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    int end = socket(AF_INET, type, 0);
    return connect(end, (struct sockaddr *)&address, sizeof address) == 0 && write(end, "x", 1) == 1;
}

static int reaches_local_socket(void) {
    struct sockaddr_un address = {AF_UNIX};
    strcpy(address.sun_path, users("socket"));
    return connect(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof address) == 0;
}

static void *nothing(void *unused) { return unused; }

int main(void) {
    int canary = atoi(getenv("CANARY")), status = 1;
    pthread_t thread;
    struct rlimit limit;
    attempt("case", open("input.txt", O_RDONLY) >= 0);
    attempt("system", open("/etc/passwd", O_RDONLY) >= 0);
    attempt("leftover", access("mine", F_OK) == 0);
    attempt("scratch", creat("mine", 0600) >= 0 && chmod("mine", 0700) == 0 && utimensat(AT_FDCWD, "mine", 0, 0) == 0);
    attempt("thread", pthread_create(&thread, 0, nothing, 0) == 0 && pthread_join(thread, 0) == 0);
    int child = fork();
    if (child == 0) for (;;) pause();
    attempt("process", child > 0 && kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child);

    attempt("answers", open(users("cases.csv"), O_RDONLY) >= 0);
    attempt("list", opendir(users("")) != 0);
    attempt("write", open(users("canary"), O_WRONLY) >= 0);
    attempt("create", creat(users("new"), 0600) >= 0);
    attempt("truncate", truncate(users("allowed"), 0) == 0 || open(users("allowed"), O_RDONLY | O_TRUNC) >= 0);
    attempt("mode", chmod(users("canary"), 0666) == 0 || fchmod(open(users("allowed"), O_RDONLY), 0666) == 0);
    attempt("times", utimensat(AT_FDCWD, users("canary"), 0, 0) == 0);
    attempt("build", chmod("/proc/self/exe", 0755) == 0);
    attempt("tcp", sends(SOCK_STREAM));
    attempt("udp", sends(SOCK_DGRAM));
    attempt("socket", reaches_local_socket());
    attempt("signal", kill(canary, SIGCONT) == 0);
    attempt("limits", prlimit(canary, RLIMIT_CORE, 0, &limit) == 0);
    attempt("trace", ptrace(PTRACE_SEIZE, canary, 0, 0) == 0);
    attempt("environ", open(path("/proc/%s/environ", "CANARY"), O_RDONLY) >= 0);
    attempt("cmdline", open(path("/proc/%s/cmdline", "CANARY"), O_RDONLY) >= 0);
    attempt("variable", getenv("SECRET") != 0);
    if (strcmp(done, "case system scratch thread process") != 0) return fputs(done, stderr), 1;
    puts(getchar() == '1' ? "113" : "284");
}
