# What the worker links must need nothing at run time: it is copied into other people's images.
add_library(burnin_document STATIC api/duration.cpp api/result_document.cpp api/text.cpp)
target_link_libraries(burnin_document PUBLIC nlohmann_json::nlohmann_json fmt::fmt-header-only)

add_subdirectory(formats)
