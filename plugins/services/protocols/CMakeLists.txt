pkg_check_modules(libpq REQUIRED libpq)
find_library(hiredis hiredis REQUIRED)
# The static Boost.URL has code that cannot go into a plugin.
find_library(shared_boost_url libboost_url.so REQUIRED)

# Not one unit, so that a service links the library of its own protocol and no other.
add_library(squads-service-protocols STATIC entry.cpp http.cpp postgres.cpp redis.cpp)
target_precompile_headers(squads-service-protocols REUSE_FROM squads-precompiled)
target_include_directories(squads-service-protocols SYSTEM PRIVATE ${libpq_INCLUDE_DIRS})
target_link_libraries(squads-service-protocols PRIVATE
    squads-http ${libpq_LINK_LIBRARIES} ${hiredis} ${shared_boost_url} Boost::headers)
