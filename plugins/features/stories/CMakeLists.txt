add_library(squads-story-format STATIC
    format/citations.cpp format/contents.cpp format/intake.cpp format/layout.cpp
    format/plan_tasks.cpp format/plan_text.cpp format/project_files.cpp format/shelf.cpp
    format/trash.cpp)
squads_embed(squads-story-format templates/gitignore.txt templates/index.md templates/overview.md)
target_include_directories(squads-story-format PUBLIC format)
target_link_libraries(squads-story-format
    PUBLIC squads-documents squads-markdown
    PRIVATE PkgConfig::utf8proc)
squads_compile_as_one(squads-story-format)

squads_bundled_plugin(stories
    SOURCES creating.cpp documents.cpp listing.cpp plugin.cpp removing.cpp running.cpp
            ticket_files.cpp
    LINK squads-story-format)
squads_embed(squads-plugin-stories
    templates/briefing.md templates/from_ticket.md templates/intake.md templates/task.md)
