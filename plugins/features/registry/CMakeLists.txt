find_package(OpenSSL REQUIRED COMPONENTS Crypto)
squads_bundled_plugin(registry
    SOURCES add.cpp build.cpp plugin.cpp search.cpp source.cpp
    LINK squads-secrets OpenSSL::Crypto)
