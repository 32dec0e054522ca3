squads_bundled_plugin(stack
    SOURCES compose.cpp control.cpp health.cpp native.cpp overview.cpp plugin.cpp process.cpp stack.cpp
    LINK squads-documents)
squads_data(stack compose.yaml)
