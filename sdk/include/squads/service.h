/* A service is one optional server of the stack, such as a database. Its plugin says how the server
 * is set up and reached, and speaks its protocol; it starts no process and keeps no secret.
 * docs/service-plugins.md lists the JSON fields. The host's own functions are in services.h. */
#ifndef SQUADS_SERVICE_H
#define SQUADS_SERVICE_H

#include <squads/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQUADS_SERVICE_V1 "squads.service/1"

typedef struct squads_service_v1 {
    /* Writes a JSON object: its ports, passwords and variables, and how to run it. The build keeps
     * the answer in the manifest, so it must always be the same. [any thread] */
    squads_status (*describe)(const squads_sink* out);

    /* Asks the server at the request's address how it is, and writes a JSON verdict. A server that
     * is down is a verdict, not a failure. The address may hold a password, which must be in
     * neither. It changes nothing, and blocks for at most the request's time limit; a caller stops
     * waiting soon after that. [any thread, several at once] */
    squads_status (*probe)(squads_bytes request, const squads_sink* out);
} squads_service_v1;

#ifdef __cplusplus
}
#endif

#endif
