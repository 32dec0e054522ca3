add_library(squads-panel-view STATIC
    view/commands.cpp view/footer.cpp view/keys.cpp view/lists.cpp view/panes.cpp view/screen.cpp
    view/scroll.cpp view/state.cpp view/transcript.cpp)
target_include_directories(squads-panel-view PUBLIC .)
target_link_libraries(squads-panel-view PUBLIC squads-tui)
squads_compile_as_one(squads-panel-view)

squads_bundled_plugin(panel
    SOURCES content.cpp display.cpp feed.cpp plugin.cpp
    LINK squads-panel-view)
