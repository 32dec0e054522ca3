include("${CMAKE_CURRENT_LIST_DIR}/../plain.cmake")
