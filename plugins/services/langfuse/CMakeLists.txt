include("${CMAKE_CURRENT_LIST_DIR}/../service.cmake")
