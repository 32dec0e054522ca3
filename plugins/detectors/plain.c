/* A detector that has only the rules of its detector.json, as its assistant's transcripts are not
 * read. plain.cmake builds it once for each. */
#include <squads/detector.h>
#include <string.h>

static squads_status describe(const squads_sink* out) {
    static const char rules[] =
#include "detector.json.inc"
        ;
    out->write(out->context, (squads_bytes){.data = rules, .size = sizeof rules - 1});
    return SQUADS_OK;
}

static const void* find(const char* id) {
    static const squads_detector_v1 detector = {.describe = describe};
    return strcmp(id, SQUADS_DETECTOR_V1) == 0 ? &detector : NULL;
}

const squads_plugin* squads_plugin_entry(void) {
    static const squads_plugin plugin = {.abi = SQUADS_ABI,
                                         .name = DETECTOR_NAME,
                                         .kind = "detector",
                                         .version = SQUADS_VERSION,
                                         .description = "Knows the processes of " DETECTOR_TITLE,
                                         .find = find};
    return &plugin;
}
