/* How one plugin reaches another's table, such as a detector's or a tracker's.
 *
 * The operation "plugins.offering", given {"table": ID}, lists the plugins that have such a table,
 * each with what its `describe` wrote at the build. That loads no code. */
#ifndef SQUADS_TABLES_H
#define SQUADS_TABLES_H

#include <squads/core.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SQUADS_TABLES_V1 "squads.tables/1"

typedef struct squads_tables_v1 {
    /* Sets `table` to that of the named plugin, which is loaded if need be. It lives as long as
     * the process. `out` takes only a failure. [any thread] */
    squads_status (*find)(const squads_host* host, const char* plugin, const char* id,
                          const squads_sink* out, const void** table);
} squads_tables_v1;

#ifdef __cplusplus
}
#endif

#endif
