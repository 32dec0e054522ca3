/* Pins the service table on 64-bit Linux. Compiling it is the test. */
#include <squads/service.h>

#define FIELD(name, offset, ...)                                                            \
    _Static_assert(offsetof(squads_service_v1, name) == (offset) &&                         \
                       _Generic(((squads_service_v1*)0)->name, __VA_ARGS__: 1, default: 0), \
                   #name)

_Static_assert(sizeof(squads_service_v1) == 16, "squads_service_v1");
FIELD(describe, 0, int32_t (*)(const squads_sink*));
FIELD(probe, 8, int32_t (*)(squads_bytes, const squads_sink*));
