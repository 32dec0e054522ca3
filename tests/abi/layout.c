/* Pins the ABI on 64-bit Linux. The tables travel as void*, so no tool would see them change. */
#include <squads/backend.h>
#include <squads/detector.h>
#include <squads/executor.h>
#include <squads/operations.h>
#include <squads/services.h>
#include <squads/tables.h>
#include <squads/threads.h>
#include <squads/workspace.h>

#define SIZE(type, size) _Static_assert(sizeof(type) == (size), #type)
#define FIELD(type, name, offset, ...)                                         \
    _Static_assert(offsetof(type, name) == (offset) &&                         \
                       _Generic(((type*)0)->name, __VA_ARGS__: 1, default: 0), \
                   #type "." #name)

_Static_assert(SQUADS_OK == 0 && SQUADS_FAILED == 1 && SQUADS_INVALID == 2, "statuses");
_Static_assert(SQUADS_STDOUT == 1 && SQUADS_STDERR == 2 && SQUADS_TRANSCRIPT == 3, "streams");
_Static_assert(SQUADS_LOG_DEBUG == 0 && SQUADS_LOG_WARNING == 1 && SQUADS_LOG_PROGRESS == 2,
               "log levels");

SIZE(squads_bytes, 16);
FIELD(squads_bytes, data, 0, const char*);
FIELD(squads_bytes, size, 8, size_t);

SIZE(squads_sink, 16);
FIELD(squads_sink, context, 0, void*);
FIELD(squads_sink, write, 8, void (*)(void*, squads_bytes));

SIZE(squads_host, 8);
FIELD(squads_host, find, 0, const void* (*)(const squads_host*, const char*));

SIZE(squads_plugin, 48);
FIELD(squads_plugin, abi, 0, uint32_t);
FIELD(squads_plugin, name, 8, const char*);
FIELD(squads_plugin, kind, 16, const char*);
FIELD(squads_plugin, version, 24, const char*);
FIELD(squads_plugin, description, 32, const char*);
FIELD(squads_plugin, find, 40, const void* (*)(const char*));

typedef int32_t (*describe_function)(const squads_sink*);
typedef int32_t (*call_function)(const squads_host*, const char*, squads_bytes, const squads_sink*);

SIZE(squads_services_v1, 16);
FIELD(squads_services_v1, call, 0, call_function);
FIELD(squads_services_v1, log, 8, void (*)(const squads_host*, int32_t, squads_bytes));

SIZE(squads_threads_v1, 8);
FIELD(squads_threads_v1, with_own_host, 0,
      int32_t (*)(const squads_host*, const squads_sink*, void (*)(void*, const squads_host*),
                  void*, const squads_sink*));

SIZE(squads_operations_v1, 16);
FIELD(squads_operations_v1, describe, 0, describe_function);
FIELD(squads_operations_v1, invoke, 8, call_function);

SIZE(squads_attempt_out, 48);
FIELD(squads_attempt_out, event, 0, squads_sink);
FIELD(squads_attempt_out, input, 16, squads_sink);
FIELD(squads_attempt_out, answer, 32, squads_sink);

typedef const squads_attempt_out* out;

SIZE(squads_backend_v1, 48);
FIELD(squads_backend_v1, describe, 0, describe_function);
FIELD(squads_backend_v1, start, 8,
      int32_t (*)(const squads_host*, squads_bytes, squads_bytes, out, squads_attempt**));
FIELD(squads_backend_v1, feed, 16, int32_t (*)(squads_attempt*, int32_t, squads_bytes, out));
FIELD(squads_backend_v1, send, 24, int32_t (*)(squads_attempt*, squads_bytes, out));
FIELD(squads_backend_v1, finish, 32, int32_t (*)(squads_attempt*, int32_t, out));
FIELD(squads_backend_v1, release, 40, void (*)(squads_attempt*));

typedef int32_t (*turn_function)(squads_workspace*, const squads_host*, squads_bytes,
                                 const squads_sink*);

SIZE(squads_workspace_v1, 56);
FIELD(squads_workspace_v1, describe, 0, describe_function);
FIELD(squads_workspace_v1, arrange, 8,
      int32_t (*)(const squads_host*, squads_bytes, const squads_sink*));
FIELD(squads_workspace_v1, open, 16,
      int32_t (*)(squads_bytes, const squads_sink*, squads_workspace**));
FIELD(squads_workspace_v1, enter, 24, turn_function);
FIELD(squads_workspace_v1, snapshot, 32, turn_function);
FIELD(squads_workspace_v1, finish, 40, turn_function);
FIELD(squads_workspace_v1, release, 48, void (*)(squads_workspace*));

SIZE(squads_tables_v1, 8);
FIELD(squads_tables_v1, find, 0,
      int32_t (*)(const squads_host*, const char*, const char*, const squads_sink*, const void**));

SIZE(squads_executor_v1, 24);
FIELD(squads_executor_v1, describe, 0, describe_function);
FIELD(squads_executor_v1, check, 8,
      int32_t (*)(const squads_host*, squads_bytes, const squads_sink*));
FIELD(squads_executor_v1, wrap, 16, int32_t (*)(squads_bytes, const squads_sink*));

SIZE(squads_model_call, 120);
FIELD(squads_model_call, id, 0, squads_bytes);
FIELD(squads_model_call, session, 16, squads_bytes);
FIELD(squads_model_call, folder, 32, squads_bytes);
FIELD(squads_model_call, model, 48, squads_bytes);
FIELD(squads_model_call, at, 64, int64_t);
FIELD(squads_model_call, input, 72, int64_t);
FIELD(squads_model_call, output, 80, int64_t);
FIELD(squads_model_call, cache_write, 88, int64_t);
FIELD(squads_model_call, cache_write_hour, 96, int64_t);
FIELD(squads_model_call, cache_read, 104, int64_t);
FIELD(squads_model_call, cost_micros, 112, int64_t);

SIZE(squads_rate_limit, 40);
FIELD(squads_rate_limit, window, 0, squads_bytes);
FIELD(squads_rate_limit, at, 16, int64_t);
FIELD(squads_rate_limit, resets_at, 24, int64_t);
FIELD(squads_rate_limit, used_percent, 32, int64_t);

SIZE(squads_findings, 40);
FIELD(squads_findings, context, 0, void*);
FIELD(squads_findings, call, 8, void (*)(void*, const squads_model_call*));
FIELD(squads_findings, limit, 16, void (*)(void*, const squads_rate_limit*));
FIELD(squads_findings, unreadable, 24, void (*)(void*, int64_t, int64_t));
FIELD(squads_findings, bookmark, 32, void (*)(void*, squads_bytes));

SIZE(squads_detector_v1, 24);
FIELD(squads_detector_v1, describe, 0, describe_function);
FIELD(squads_detector_v1, locate, 8, describe_function);
FIELD(squads_detector_v1, read, 16,
      int32_t (*)(const char*, squads_bytes, const squads_findings*, const squads_sink*));
