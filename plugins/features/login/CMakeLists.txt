squads_bundled_plugin(login
    SOURCES discovery.cpp oauth.cpp plugin.cpp
    LINK squads-http squads-secrets Boost::headers)
