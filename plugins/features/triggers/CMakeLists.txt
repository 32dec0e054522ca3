add_library(squads-cron STATIC cron.cpp)
target_include_directories(squads-cron INTERFACE .)
target_link_libraries(squads-cron PUBLIC squads-support)
squads_compile_as_one(squads-cron)

# Only libpq's header: the plugin loads the library when it is given a URL.
pkg_check_modules(libpq REQUIRED libpq)
squads_bundled_plugin(triggers
    SOURCES commands.cpp definition.cpp launcher.cpp listing.cpp metrics.cpp plugin.cpp postgres.cpp
            scheduler.cpp snapshot.cpp sqlite.cpp store.cpp
    LINK squads-cron squads-squad-format SQLite::SQLite3 ${CMAKE_DL_LIBS})
target_include_directories(squads-plugin-triggers SYSTEM PRIVATE ${libpq_INCLUDE_DIRS})
squads_embed(squads-plugin-triggers
    prompts/no_task.md prompts/task.md scheduler.service sql/postgres.sql sql/sqlite.sql
    sql/tables.sql)
