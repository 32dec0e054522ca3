# squads_host_part(<folder> SOURCES <file>... [LINK <library>...] [USES <private library>...])
function(squads_host_part folder)
    cmake_parse_arguments(PARSE_ARGV 1 part "" "" "SOURCES;LINK;USES")
    list(TRANSFORM part_SOURCES PREPEND ${folder}/)
    add_library(squads-${folder} STATIC ${part_SOURCES})
    target_include_directories(squads-${folder} PUBLIC .)
    target_link_libraries(squads-${folder} PUBLIC squads-support ${part_LINK} PRIVATE ${part_USES})
    squads_compile_as_one(squads-${folder})
endfunction()

squads_host_part(engine SOURCES caps.cpp engine.cpp orders.cpp rework.cpp teammates.cpp)

squads_host_part(journal
    SOURCES claim.cpp history.cpp inbox.cpp journal.cpp report.cpp spending.cpp
    LINK squads-database squads-engine)
squads_embed(squads-journal journal/schema.sql)

# spdlog is compiled in, because loading its library would slow every command.
squads_host_part(loader
    SOURCES digest.cpp library.cpp places.cpp registry.cpp session.cpp
    USES Boost::headers spdlog::spdlog_header_only ${CMAKE_DL_LIBS})

squads_host_part(runner
    SOURCES assignment.cpp attempt.cpp backends.cpp briefing.cpp commands.cpp desk.cpp doorbell.cpp executors.cpp
            job.cpp launching.cpp live_operations.cpp mail.cpp mentions.cpp meter.cpp minding.cpp
            orders.cpp process.cpp prompt.cpp recorder.cpp run_folder.cpp run_operations.cpp
            runner.cpp shared_caps.cpp system_operations.cpp transcripts.cpp turns.cpp vigil.cpp
            workspaces.cpp
    LINK squads-engine squads-journal squads-loader)
file(GLOB prompts CONFIGURE_DEPENDS runner/prompts/*.md)
squads_embed(squads-runner ${prompts})

# These two are apart from their folders' other files because Asio and CLI11 are slow to compile.
add_library(squads-loop STATIC runner/loop.cpp)
target_include_directories(squads-loop PRIVATE .)
target_link_libraries(squads-loop PRIVATE Boost::headers)
target_link_libraries(squads-runner PRIVATE squads-loop)

add_library(squads-arguments STATIC cli/arguments.cpp)
target_include_directories(squads-arguments PRIVATE .)
target_link_libraries(squads-arguments PRIVATE squads-support CLI11::CLI11)

squads_host_part(cli
    SOURCES cli.cpp commands.cpp completion.cpp follow.cpp help.cpp live_table.cpp progress.cpp
            questions.cpp summary.cpp terminal.cpp
    LINK squads-runner
    USES squads-arguments)
squads_embed(squads-cli cli/completion/squads.bash cli/completion/squads.zsh
             cli/completion/squads.fish)

add_executable(squads main.cpp)
target_link_libraries(squads PRIVATE squads-cli)
set_target_properties(squads PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
install(TARGETS squads RUNTIME DESTINATION bin)

# The keeper's name has no "squads" in it, so that `pkill -9 squads` leaves it to clean up.
add_executable(keeper keeper/keeper.cpp)
target_include_directories(keeper PRIVATE "${PROJECT_SOURCE_DIR}/sdk/support")
target_compile_options(keeper PRIVATE -fno-exceptions)
target_link_options(keeper PRIVATE -static-libstdc++ -static-libgcc)

add_executable(manifest loader/write_manifest.cpp)
add_executable(Squads::manifest ALIAS manifest)
target_link_libraries(manifest PRIVATE squads-loader)
squads_compile_as_one(manifest)

set_target_properties(keeper manifest PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/${SQUADS_LIB_DIR}")
install(TARGETS keeper RUNTIME DESTINATION ${SQUADS_LIB_DIR})
install(TARGETS manifest EXPORT SquadsTargets RUNTIME DESTINATION ${SQUADS_LIB_DIR})
add_dependencies(squads keeper manifest)
add_dependencies(product squads)
