/* A tracker speaks to one kind of issue tracker. It reads no config and keeps no secret: each call
 * is given a `site`, the JSON of a server, a project and the credential for them. The credential
 * may go only to that server, and into no answer or error.
 *
 * Text comes and goes as markdown. Each function but `describe` may block, has a time limit of its
 * own, and may be called by several threads at once; `host` is only for its `log`. Whatever creates
 * something is never sent again unless it is sure to have had no effect.
 * docs/tracker-plugins.md lists the JSON fields and the error codes. */
#ifndef SQUADS_TRACKER_H
#define SQUADS_TRACKER_H

#include <squads/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQUADS_TRACKER_V1 "squads.tracker/1"

/* Writes one JSON document. [any thread] */
typedef squads_status (*squads_tracker_call)(const squads_host* host, squads_bytes site,
                                             squads_bytes request, const squads_sink* out);

typedef struct squads_tracker_v1 {
    /* Writes a JSON object: its title, its public server, and how its git remotes look. The build
     * keeps the answer in the manifest, so it must always be the same. [any thread] */
    squads_status (*describe)(const squads_sink* out);

    /* The tickets that match, from as many pages as the limit needs. The query's words are data,
     * whatever they would mean in the tracker's own language. */
    squads_tracker_call search;

    /* One ticket, with all its comments, and what is known of its attachments. */
    squads_tracker_call fetch;

    /* Saves an attachment at the given path, whole or not at all. */
    squads_tracker_call download;

    squads_tracker_call create;
    squads_tracker_call comment;

    /* Fails unless the server accepts the credential and has the project. It changes nothing. */
    squads_tracker_call probe;

    /* Both are NULL if it has no pull requests. The first lists those of a branch, or those merged
     * since a time. The second gives the branch's pull request, in any state, or else opens one. */
    squads_tracker_call pull_requests;
    squads_tracker_call open_pull_request;
} squads_tracker_v1;

#ifdef __cplusplus
}
#endif

#endif
