/* For a surface that calls operations from threads of its own, such as a server.
 *
 * The host that an operation is given has one connection to the journal, and shows warnings at the
 * terminal. Each further thread that works with runs needs another. */
#ifndef SQUADS_THREADS_H
#define SQUADS_THREADS_H

#include <squads/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQUADS_THREADS_V1 "squads.threads/1"

typedef struct squads_threads_v1 {
    /* Calls `work` on this thread with a new host of the same project, which is valid until `work`
     * returns. Each line that is logged to it as a warning is written to `warnings`, one at a time,
     * on the thread that logged it. Runs that it starts must be detached. `out` takes only a
     * failure to make that host. [any thread] */
    squads_status (*with_own_host)(const squads_host* host, const squads_sink* warnings,
                                   void (*work)(void* context, const squads_host* own),
                                   void* context, const squads_sink* out);
} squads_threads_v1;

#ifdef __cplusplus
}
#endif

#endif
