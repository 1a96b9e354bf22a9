file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(burnin_kube STATIC ${sources})
compile_together(burnin_kube)
find_package(Boost 1.74 REQUIRED COMPONENTS filesystem)
find_package(RapidJSON REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(URIPARSER uriparser REQUIRED)
target_link_libraries(burnin_kube
  PUBLIC burnin_core Threads::Threads
  PRIVATE Boost::filesystem OpenSSL::SSL spdlog::spdlog yaml-cpp ${URIPARSER})
# The comparisons of RapidJSON's own iterators are ambiguous in C++20.
target_compile_definitions(burnin_kube
  PRIVATE BURNIN_VERSION="${PROJECT_VERSION}" RAPIDJSON_NOMEMBERITERATORCLASS)
# RapidJSON 1.1.0 has a template that cannot compile, though nothing uses it, and Clang 19 notices.
# It also adds to the null pointer of an empty stack, harmlessly, at which UBSan would stop.
set_source_files_properties(document.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS "$<$<CXX_COMPILER_ID:Clang>:-fdelayed-template-parsing;-fno-sanitize=pointer-overflow>")
# Every request passes through it.
target_compile_options(burnin_kube PRIVATE -O2)
