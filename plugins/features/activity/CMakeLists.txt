squads_bundled_plugin(activity
    SOURCES commits.cpp dashboard.cpp executions.cpp github.cpp measures.cpp plugin.cpp
            standing.cpp status.cpp tasks.cpp
    LINK squads-documents)
