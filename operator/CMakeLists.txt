find_package(Boost 1.74 REQUIRED COMPONENTS filesystem)
find_package(OpenSSL REQUIRED)
find_package(simdjson REQUIRED)
find_package(spdlog REQUIRED)
find_package(yaml-cpp REQUIRED)
find_library(URIPARSER uriparser REQUIRED)
# The package's own CMake file would also ask for its HTTP server and client.
find_library(PROMETHEUS_CORE prometheus-cpp-core REQUIRED)

add_compile_definitions(BURNIN_VERSION="${PROJECT_VERSION}")

add_library(burnin_kube STATIC
  kube/cache.cpp
  kube/client.cpp
  kube/clock.cpp
  kube/config.cpp
  kube/connection.cpp
  kube/credentials.cpp
  kube/decode.cpp
  kube/exec_plugin.cpp
  kube/http_server.cpp
  kube/lease.cpp
  kube/log.cpp
  kube/reflector.cpp
  kube/url.cpp)
target_link_libraries(burnin_kube
  PUBLIC burnin_core Threads::Threads
  PRIVATE Boost::filesystem OpenSSL::SSL simdjson::simdjson spdlog::spdlog yaml-cpp ${URIPARSER})

add_executable(burnin-operator
  controllers/controller.cpp
  controllers/log_reader.cpp
  controllers/writer.cpp
  export/metrics.cpp
  main.cpp
  options.cpp
  workloads/manifests.cpp
  workloads/pod_template.cpp
  workloads/ssh_key.cpp)
target_link_libraries(burnin-operator PRIVATE burnin_kube CLI11::CLI11 OpenSSL::Crypto ${PROMETHEUS_CORE})
