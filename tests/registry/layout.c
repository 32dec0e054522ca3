/* Pins the registry table on 64-bit Linux. Compiling it is the test. */
#include <squads/registry.h>

#define FIELD(name, offset, ...)                                                             \
    _Static_assert(offsetof(squads_registry_v1, name) == (offset) &&                         \
                       _Generic(((squads_registry_v1*)0)->name, __VA_ARGS__: 1, default: 0), \
                   #name)

typedef int32_t (*ask_function)(const squads_host*, squads_bytes, const squads_sink*);

_Static_assert(sizeof(squads_registry_v1) == 24, "squads_registry_v1");
FIELD(describe, 0, int32_t (*)(const squads_sink*));
FIELD(list, 8, ask_function);
FIELD(fetch, 16, ask_function);
