/* A registry lists recipes that others have published, and hands them over.
 *
 * The user names one by its location, and the plugin that claims the location's scheme serves it.
 * A registry only fetches. Its caller ranks, checks names and checksums, validates and saves, so
 * those rules hold for every registry. docs/registry.md lists the JSON fields. */
#ifndef SQUADS_REGISTRY_H
#define SQUADS_REGISTRY_H

#include <squads/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQUADS_REGISTRY_V1 "squads.registry/1"

typedef struct squads_registry_v1 {
    /* Writes a JSON object: the schemes of the locations that it serves. The build keeps the answer
     * in the manifest, so only the registry in use is loaded. It must always be the same.
     * [any thread] */
    squads_status (*describe)(const squads_sink* out);

    /* Writes a JSON object: the entries at the request's location. It may leave out those that
     * cannot match the request's query, and may answer from a cache. `host` and `request` are valid
     * only during the call. It may block, but not without a time limit. [any thread] */
    squads_status (*list)(const squads_host* host, squads_bytes request, const squads_sink* out);

    /* Writes the recipe of an entry that `list` gave, byte for byte as it was published. The same
     * lifetimes and limit apply. [any thread] */
    squads_status (*fetch)(const squads_host* host, squads_bytes request, const squads_sink* out);
} squads_registry_v1;

#ifdef __cplusplus
}
#endif

#endif
