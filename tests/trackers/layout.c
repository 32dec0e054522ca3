/* Pins the tracker table on 64-bit Linux. */
#include <squads/tracker.h>

#define CALL(name, offset)                                                                       \
    _Static_assert(                                                                              \
        offsetof(squads_tracker_v1, name) == (offset) && _Generic(((squads_tracker_v1*)0)->name, \
                squads_status (*)(const squads_host*, squads_bytes, squads_bytes,                \
                                  const squads_sink*): 1,                                        \
                default: 0),                                                                     \
        #name)

_Static_assert(sizeof(squads_tracker_v1) == 72, "squads_tracker_v1");
_Static_assert(offsetof(squads_tracker_v1, describe) == 0, "describe");
CALL(search, 8);
CALL(fetch, 16);
CALL(download, 24);
CALL(create, 32);
CALL(comment, 40);
CALL(probe, 48);
CALL(pull_requests, 56);
CALL(open_pull_request, 64);
