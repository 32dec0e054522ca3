/* Stands for any program under the name of a link to it, whatever its arguments. It runs the shell
 * command in THEN as its child, and waits until it is ended. */
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int take_flag(const char* name) {
    const int given = getenv(name) != NULL;
    unsetenv(name);
    return given;
}

int main(void) {
    const char* then = getenv("THEN");
    char* script = then == NULL ? NULL : strdup(then);
    unsetenv("THEN");
    const int busy = take_flag("BUSY");
    if (take_flag("STUBBORN")) {
        signal(SIGTERM, SIG_IGN);
    }
    if (take_flag("LISTEN")) {
        const struct sockaddr_in address = {
            .sin_family = AF_INET, .sin_port = htons(5173), .sin_addr = {htonl(INADDR_LOOPBACK)}};
        const int listener = socket(AF_INET, SOCK_STREAM, 0);
        if (bind(listener, (const struct sockaddr*)&address, sizeof address) != 0 ||
            listen(listener, 1) != 0) {
            _exit(1);
        }
    }
    if (script != NULL && fork() == 0) {
        execl("/bin/sh", "sh", "-c", script, (char*)NULL);
    }
    free(script);
    for (;;) {
        if (!busy) {
            pause();
        }
    }
}
