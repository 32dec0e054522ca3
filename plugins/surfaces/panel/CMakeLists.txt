pkg_check_modules(ncursesw REQUIRED ncursesw)

add_library(squads-panel-view STATIC
    view/commands.cpp view/footer.cpp view/keys.cpp view/lists.cpp view/panes.cpp view/screen.cpp
    view/scroll.cpp view/state.cpp view/styled.cpp view/transcript.cpp)
target_include_directories(squads-panel-view PUBLIC .)
target_link_libraries(squads-panel-view PUBLIC squads-support)
squads_compile_as_one(squads-panel-view)

# The libraries alone: ncurses' compiler flags would keep it from the precompiled header.
squads_bundled_plugin(panel
    SOURCES content.cpp display.cpp feed.cpp plugin.cpp runner_watch.cpp signals.cpp terminal.cpp
    LINK squads-panel-view ${ncursesw_LINK_LIBRARIES})
target_include_directories(squads-plugin-panel SYSTEM PRIVATE ${ncursesw_INCLUDE_DIRS})
