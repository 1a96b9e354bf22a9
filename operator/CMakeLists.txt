find_library(CPPREST cpprest REQUIRED)
find_package(ZLIB REQUIRED)
# The package's own CMake file would also ask for its HTTP server and client.
find_library(PROMETHEUS_CORE prometheus-cpp-core REQUIRED)

add_compile_definitions(BURNIN_VERSION="${PROJECT_VERSION}")

file(GLOB sources CONFIGURE_DEPENDS *.cpp controllers/*.cpp export/*.cpp export/webhook/*.cpp)
add_executable(burnin-operator ${sources})
compile_together(burnin-operator)
target_link_libraries(burnin-operator PRIVATE burnin_kube burnin_workloads CLI11::CLI11 OpenSSL::SSL ZLIB::ZLIB ${CPPREST} ${PROMETHEUS_CORE})
