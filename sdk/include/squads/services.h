/* What the host does for plugins. */
#ifndef SQUADS_SERVICES_H
#define SQUADS_SERVICES_H

#include <squads/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQUADS_SERVICES_V1 "squads.services/1"

typedef int32_t squads_log_level;
enum {
    SQUADS_LOG_DEBUG = 0,   /* Shown only under SQUADS_LOG=debug. */
    SQUADS_LOG_WARNING = 1, /* Shown to the user, beside the result of the current command. */
    SQUADS_LOG_PROGRESS = 2 /* Shown on a terminal, in place of the last such line. */
};

typedef struct squads_services_v1 {
    /* Calls an operation of the host or of any plugin, which is loaded if need be. The request
     * and the reply are those of operations.h; the reply is written before this returns.
     * [any thread] */
    squads_status (*call)(const squads_host* host, const char* operation, squads_bytes request,
                          const squads_sink* reply);

    /* Reports one line. Plugins never print. [any thread] */
    void (*log)(const squads_host* host, squads_log_level level, squads_bytes message);
} squads_services_v1;

#ifdef __cplusplus
}
#endif

#endif
