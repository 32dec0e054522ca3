/* A detector knows one assistant from outside: by its processes, and by the transcripts it leaves.
 * docs/detectors.md lists the JSON fields. */
#ifndef SQUADS_DETECTOR_H
#define SQUADS_DETECTOR_H

#include <squads/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQUADS_DETECTOR_V1 "squads.detector/1"

typedef struct squads_detector_v1 {
    /* Writes a JSON object: the assistant's name, and the rules that tell its processes. The build
     * keeps the answer in the manifest, so the process table is read once for all detectors and
     * none of them is loaded for that. It must always be the same. [any thread] */
    squads_status (*describe)(const squads_sink* out);
} squads_detector_v1;

#ifdef __cplusplus
}
#endif

#endif
