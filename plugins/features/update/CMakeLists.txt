add_library(squads-update-feed STATIC feed.cpp)
target_include_directories(squads-update-feed PUBLIC .)
target_link_libraries(squads-update-feed PUBLIC squads-documents)
squads_compile_as_one(squads-update-feed)

find_package(OpenSSL REQUIRED COMPONENTS Crypto)
squads_bundled_plugin(update
    SOURCES installation.cpp plugin.cpp release.cpp
    LINK squads-update-feed squads-http OpenSSL::Crypto)
squads_bundled_plugin(update-notice SOURCES notice.cpp LINK squads-update-feed)
