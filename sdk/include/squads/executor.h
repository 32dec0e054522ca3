/* An executor decides where a launch runs: in a sandbox, in a container, or on another machine.
 *
 * It turns one command into another with the same stdin, stdout, stderr and exit status. The host
 * starts that under a keeper, so the executor owns no process. docs/plugin-reference.md lists the
 * JSON fields. */
#ifndef SQUADS_EXECUTOR_H
#define SQUADS_EXECUTOR_H

#include <squads/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQUADS_EXECUTOR_V1 "squads.executor/1"

typedef struct squads_executor_v1 {
    /* Writes a JSON object: the executors that it offers. The build keeps the answer in the
     * manifest, so it must always be the same. [any thread] */
    squads_status (*describe)(const squads_sink* out);

    /* Fails, saying why and how to mend it, unless launches can run as the request asks. Else it
     * writes any JSON value, which each `wrap` is given back. It is called before a run starts or
     * resumes, and by `doctor`. It may block. [any thread] */
    squads_status (*check)(const squads_host* host, squads_bytes request, const squads_sink* out);

    /* Writes the command to start in place of the given one. When that command's processes have
     * ended, however they did, nothing of the launch may go on running. It must be quick.
     * [any thread] */
    squads_status (*wrap)(squads_bytes dispatch, const squads_sink* out);
} squads_executor_v1;

#ifdef __cplusplus
}
#endif

#endif
