# Finds every outside library. The C libraries always come from the system. A C++ library comes from the system if that
# has one new enough, which older JetPacks do not, and otherwise from a pinned release.

include(${CMAKE_CURRENT_LIST_DIR}/Libraries.cmake)

find_package(Threads REQUIRED)

if(SPECTRAD_FFTW)
  spectrad_system_library(fftw3 fftw3 libfftw3-dev)
  spectrad_system_library(fftw3f fftw3f libfftw3-dev)
endif()
if(NOT SPECTRAD_DAEMON)
  return()
endif()

spectrad_system_library(alsa alsa libasound2-dev)
spectrad_system_library(expat expat libexpat1-dev)
spectrad_system_library(microhttpd libmicrohttpd libmicrohttpd-dev)
spectrad_system_library(sndfile sndfile libsndfile1-dev)
spectrad_system_library(sqlite sqlite3 libsqlite3-dev)
spectrad_system_library(systemd libsystemd libsystemd-dev)
spectrad_system_library(zmq libzmq libzmq3-dev)

# JetPack 4's has no file for pkg-config.
pkg_check_modules(mosquitto QUIET libmosquitto)
find_path(MOSQUITTO_INCLUDE_DIR mosquitto.h HINTS ${mosquitto_INCLUDE_DIRS})
find_library(MOSQUITTO_LIBRARY mosquitto HINTS ${mosquitto_LIBRARY_DIRS})
if(NOT MOSQUITTO_INCLUDE_DIR OR NOT MOSQUITTO_LIBRARY)
  spectrad_report_missing("the development files of libmosquitto" libmosquitto-dev)
endif()
spectrad_header_library(mosquitto::mosquitto ${MOSQUITTO_INCLUDE_DIR})
target_link_libraries(mosquitto::mosquitto INTERFACE ${MOSQUITTO_LIBRARY})

# Only its header. The library is opened when a config names a model, so that no package depends on it.
if(SPECTRAD_ONNXRUNTIME)
  find_path(ONNXRUNTIME_INCLUDE_DIR onnxruntime_c_api.h PATHS ${SPECTRAD_ONNXRUNTIME}/include
    PATH_SUFFIXES onnxruntime onnxruntime/core/session NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
  if(NOT ONNXRUNTIME_INCLUDE_DIR)
    message(FATAL_ERROR "There is no onnxruntime_c_api.h under ${SPECTRAD_ONNXRUNTIME}/include. Run "
                        "scripts/add-onnxruntime, or set -DSPECTRAD_ONNXRUNTIME= to build without models.")
  endif()
endif()

spectrad_find_package(CLI11 2.1)
if(NOT CLI11_FOUND)
  spectrad_fetch(CLI11 PACKAGE libcli11-dev GITHUB CLIUtils/CLI11 TAG v2.1.2
    SHA256 26291377e892ba0e5b4972cdfd4a2ab3bf53af8dac1f4ea8fe0d1376b625c8cb)
  spectrad_header_library(CLI11::CLI11 ${CLI11_SOURCES}/include)
endif()

spectrad_find_package(nlohmann_json 3.9)
if(NOT nlohmann_json_FOUND)
  spectrad_fetch(nlohmann_json PACKAGE nlohmann-json3-dev GITHUB nlohmann/json TAG v3.11.2
    SHA256 d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273)
  spectrad_header_library(nlohmann_json::nlohmann_json ${nlohmann_json_SOURCES}/include)
endif()

# Older distributions ship zmq.hpp inside libzmq3-dev, with no CMake package. Some of those copies call themselves 4.7,
# yet predate that release and its zmq::sockopt.
spectrad_find_header(cppzmq 4.8 zmq.hpp CPPZMQ_VERSION)
if(cppzmq_FOUND)
  spectrad_header_library(cppzmq::cppzmq ${cppzmq_INCLUDE_DIR})
else()
  spectrad_fetch(cppzmq PACKAGE cppzmq-dev GITHUB zeromq/cppzmq TAG v4.9.0
    SHA256 3fdf5b100206953f674c94d40599bdb3ea255244dcc42fab0d75855ee3645581)
  spectrad_header_library(cppzmq::cppzmq ${cppzmq_SOURCES})
endif()
target_link_libraries(cppzmq::cppzmq INTERFACE PkgConfig::zmq)

spectrad_find_package(fmt 8)
if(fmt_FOUND)
  spectrad_find_package(spdlog 1.9)  # Not otherwise: the system's spdlog is compiled against the system's fmt.
else()
  spectrad_fetch(fmt PACKAGE libfmt-dev GITHUB fmtlib/fmt TAG 9.1.0
    SHA256 5dea48d1fcddc3ec571ce2058e13910a0d4a6bab4cc09a809d8b1dd1c88ae6f2)
  spectrad_build_fetched(fmt TARGETS fmt)
endif()
if(NOT spdlog_FOUND)
  spectrad_fetch(spdlog PACKAGE libspdlog-dev GITHUB gabime/spdlog TAG v1.10.0
    SHA256 697f91700237dbae2326b90469be32b876b2b44888302afbc7aceb68bcfe8224)
  spectrad_build_fetched(spdlog TARGETS spdlog ENABLE SPDLOG_FMT_EXTERNAL)
endif()

# Through pkg-config, since the CMake package of 0.6 can hold absolute paths, which lead out of a sysroot.
if(NOT SPECTRAD_FETCH STREQUAL "ALL")
  pkg_check_modules(yaml QUIET IMPORTED_TARGET yaml-cpp>=0.6)
endif()
if(TARGET PkgConfig::yaml)
  add_library(yaml-cpp::yaml-cpp ALIAS PkgConfig::yaml)
else()
  spectrad_fetch(yaml-cpp PACKAGE libyaml-cpp-dev GITHUB jbeder/yaml-cpp TAG yaml-cpp-0.7.0
    SHA256 43e6a9fcb146ad871515f0d0873947e5d497a1c9c60c58cb102a97b47208b7c3)
  spectrad_build_fetched(yaml-cpp TARGETS yaml-cpp DISABLE BUILD_TESTING YAML_CPP_BUILD_CONTRIB YAML_CPP_BUILD_TOOLS)
endif()

if(SPECTRAD_TESTS)
  spectrad_find_package(GTest 1.11)
  if(NOT GTest_FOUND)
    spectrad_fetch(googletest PACKAGE libgtest-dev GITHUB google/googletest TAG release-1.12.1
      SHA256 81964fe578e9bd7c94dfdb09c8e4d6e6759e19967e397dbea48d1c10e45d0df2)
    spectrad_build_fetched(googletest TARGETS gtest gtest_main DISABLE BUILD_GMOCK INSTALL_GTEST)
  endif()
endif()
