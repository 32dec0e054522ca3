find_library(faketime libfaketime.so.1 PATH_SUFFIXES faketime REQUIRED)
squads_tests(triggers squads-cron squads-database)
target_compile_definitions(triggers-tests PRIVATE FAKETIME_LIBRARY="${faketime}")
