/* A backend speaks one assistant's protocol.
 *
 * It holds state but does no I/O: it says what to launch, is fed what that process wrote, and says
 * what to write back. The host owns the process, the clock, the files and the money, which is how
 * its promises hold for every backend. docs/plugin-reference.md lists the JSON fields.
 *
 * One attempt is: start, any number of feed and send, finish, release. All of them are called on
 * the runner's thread, and must not block. */
#ifndef SQUADS_BACKEND_H
#define SQUADS_BACKEND_H

#include <squads/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQUADS_BACKEND_V1 "squads.backend/1"

/* The backend's own state for one attempt. The host never looks inside; NULL is allowed. */
typedef struct squads_attempt squads_attempt;

typedef int32_t squads_stream;
enum {
    SQUADS_STDOUT = 1,
    SQUADS_STDERR = 2,
    SQUADS_TRANSCRIPT = 3 /* Whole lines of the files that a "transcript" event has named. */
};

/* Where a backend's results go. Valid only during the call that passes it. */
typedef struct squads_attempt_out {
    squads_sink event;  /* JSON objects with a "type": launch, usage, tool, failure, ... */
    squads_sink input;  /* Bytes for the process's standard input. */
    squads_sink answer; /* The task's result, in any number of pieces. */
} squads_attempt_out;

typedef struct squads_backend_v1 {
    /* Writes a JSON object: the program it needs, and what it can do and enforce. The build keeps
     * the answer in the manifest, so it must always be the same. [any thread] */
    squads_status (*describe)(const squads_sink* out);

    /* Begins an attempt at `prompt`; `spec` is a JSON object with the model, the permissions and
     * the rest. If this emits a "launch" event the host starts that process; if not, `finish`
     * follows at once. `host` is valid until `release`. After a failure nothing more is called. */
    squads_status (*start)(const squads_host* host, squads_bytes spec, squads_bytes prompt,
                           const squads_attempt_out* out, squads_attempt** attempt);

    /* Hands over bytes that the process wrote. They may end mid-line or mid-character. */
    squads_status (*feed)(squads_attempt* attempt, squads_stream from, squads_bytes bytes,
                          const squads_attempt_out* out);

    /* Hands over an order, a JSON object whose "type" is steer, proceed, answer or stop. A process
     * that outlasts a stop is ended by the host. May be NULL: a stop then ends it at once. */
    squads_status (*send)(squads_attempt* attempt, squads_bytes order,
                          const squads_attempt_out* out);

    /* The process and all its descendants are gone, and all their output has been fed.
     * `exit_status` is the exit code, or 128 plus the signal. The attempt has succeeded unless a
     * "failure" event was emitted, now or earlier. */
    squads_status (*finish)(squads_attempt* attempt, int32_t exit_status,
                            const squads_attempt_out* out);

    /* Frees the attempt, whether or not `finish` was called. May be NULL. */
    void (*release)(squads_attempt* attempt);
} squads_backend_v1;

#ifdef __cplusplus
}
#endif

#endif
