find_package(Boost 1.74 REQUIRED COMPONENTS filesystem)
find_library(CPPREST cpprest REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_library(URIPARSER uriparser REQUIRED)
# The package's own CMake file would also ask for its HTTP server and client.
find_library(PROMETHEUS_CORE prometheus-cpp-core REQUIRED)

add_compile_definitions(BURNIN_VERSION="${PROJECT_VERSION}")

file(GLOB kube_sources CONFIGURE_DEPENDS kube/*.cpp)
add_library(burnin_kube STATIC ${kube_sources})
compile_by_folder(burnin_kube)
target_link_libraries(burnin_kube
  PUBLIC burnin_core Threads::Threads
  PRIVATE Boost::filesystem OpenSSL::SSL simdjson::simdjson spdlog::spdlog yaml-cpp ${URIPARSER})

file(GLOB workload_sources CONFIGURE_DEPENDS workloads/*.cpp)
add_library(burnin_workloads STATIC ${workload_sources})
compile_by_folder(burnin_workloads)
target_link_libraries(burnin_workloads PUBLIC burnin_core PRIVATE OpenSSL::SSL)

file(GLOB sources CONFIGURE_DEPENDS *.cpp controllers/*.cpp export/*.cpp export/webhook/*.cpp)
add_executable(burnin-operator ${sources})
compile_by_folder(burnin-operator)
target_link_libraries(burnin-operator PRIVATE burnin_kube burnin_workloads CLI11::CLI11 OpenSSL::SSL ZLIB::ZLIB ${CPPREST} ${PROMETHEUS_CORE})

# Every request passes through these.
target_compile_options(burnin_kube PRIVATE -O2)
target_compile_options(burnin_workloads PRIVATE -O2)
