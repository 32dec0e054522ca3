/* A detector knows one assistant from outside: by its processes, and by the transcripts it leaves.
 * docs/detectors.md and docs/transcripts.md list the JSON fields. */
#ifndef SQUADS_DETECTOR_H
#define SQUADS_DETECTOR_H

#include <squads/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQUADS_DETECTOR_V1 "squads.detector/1"

/* One model call. Its bytes are valid only while it is being handed over. No token is in two
 * counts, except that `cache_write_hour` is part of `cache_write`. */
typedef struct squads_model_call {
    squads_bytes id;      /* The same in every copy of this call, and in no other call. */
    squads_bytes session; /* For a subagent's call, the session that began the subagent. */
    squads_bytes folder;  /* Where the assistant was working; empty if that is not known. */
    squads_bytes model;
    int64_t at; /* Milliseconds since 1970. */
    int64_t input;
    int64_t output;
    int64_t cache_write;
    int64_t cache_write_hour;
    int64_t cache_read;
    int64_t cost_micros; /* As the assistant priced it; 0 if it did not. */
} squads_model_call;

/* How a rate limit stood at one time. */
typedef struct squads_rate_limit {
    squads_bytes window; /* Such as "5h". It tells an assistant's limits apart. */
    int64_t at;
    int64_t resets_at;    /* 0 if that is not known. */
    int64_t used_percent; /* 100 or more once calls are refused. */
} squads_rate_limit;

/* Takes what `read` finds. It is valid only during that call, and on its thread. Its functions
 * copy what they need and cannot fail. */
typedef struct squads_findings {
    void* context;
    /* A call may be given any number of times. Of each count, the highest is kept. */
    void (*call)(void* context, const squads_model_call* call);
    void (*limit)(void* context, const squads_rate_limit* limit);
    /* How many records of the whole file could not be read, and the line of the first. */
    void (*unreadable)(void* context, int64_t count, int64_t first_line);
    /* Any bytes but the conversation's text. They are kept if `read` succeeds. */
    void (*bookmark)(void* context, squads_bytes bookmark);
} squads_findings;

typedef struct squads_detector_v1 {
    /* Writes a JSON object: the assistant's name, and the rules that tell its processes. The build
     * keeps the answer in the manifest, so the process table is read once for all detectors and
     * none of them is loaded for that. It must always be the same. [any thread] */
    squads_status (*describe)(const squads_sink* out);

    /* The other two are NULL for an assistant that leaves no transcripts. */

    /* Writes a JSON list of the places where transcripts may be. It must be quick: the caller
     * walks them. [any thread] */
    squads_status (*locate)(const squads_sink* out);

    /* Reads a transcript that is new or has changed, from the bookmark of its last reading, or all
     * of it if `bookmark` is empty. `out` takes only a failure. It may block.
     * [any thread, several at once] */
    squads_status (*read)(const char* path, squads_bytes bookmark, const squads_findings* findings,
                          const squads_sink* out);
} squads_detector_v1;

#ifdef __cplusplus
}
#endif

#endif
