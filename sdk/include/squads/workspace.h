/* A workspace decides where a task's files are, keeps its edits safe, and judges them.
 *
 * Each attempt at a task is: enter, the agent's work with any number of snapshots, finish. The
 * task is complete, and its dependants start, only once `finish` has accepted it.
 *
 * These calls may block. The host makes them on threads of their own: at the same time for
 * different tasks, and one after another for one task. The runner can be killed at any point, so
 * whatever a resume needs has to be on disk. docs/plugin-reference.md lists the JSON fields. */
#ifndef SQUADS_WORKSPACE_H
#define SQUADS_WORKSPACE_H

#include <squads/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQUADS_WORKSPACE_V1 "squads.workspace/1"

/* The plugin's own state for one run. The host never looks inside; NULL is allowed. */
typedef struct squads_workspace squads_workspace;

/* `turn` is a JSON object that names the task and the attempt. `host` is valid until the call
 * returns, and offers the operations "attempt.run" and "attempt.notice" beside the usual ones. */
typedef squads_status (*squads_workspace_call)(squads_workspace* workspace, const squads_host* host,
                                               squads_bytes turn, const squads_sink* out);

typedef struct squads_workspace_v1 {
    /* Writes a JSON object: the kinds of `workspace:` that it offers. The build keeps the answer in
     * the manifest, so it must always be the same. [any thread] */
    squads_status (*describe)(const squads_sink* out);

    /* Places a plan's tasks, or refuses the plan. It changes nothing, as a dry run calls it too.
     * The host freezes the answer with the plan. [any thread] */
    squads_status (*arrange)(const squads_host* host, squads_bytes request, const squads_sink* out);

    /* Begins, or resumes, a run. It must be quick. `out` takes only a failure. [runner thread] */
    squads_status (*open)(squads_bytes run, const squads_sink* out, squads_workspace** workspace);

    /* Makes the task's folder ready, and writes where it is. After a failure, `finish` is not
     * called. */
    squads_workspace_call enter;

    /* Saves the work so far, while the agent goes on. May be NULL. */
    squads_workspace_call snapshot;

    /* The agent and all its processes are gone. Saves its work and, unless the turn says that the
     * attempt has failed, writes a judgement of it. */
    squads_workspace_call finish;

    /* Frees the workspace, once no other call is under way. May be NULL. [runner thread] */
    void (*release)(squads_workspace* workspace);
} squads_workspace_v1;

#ifdef __cplusplus
}
#endif

#endif
