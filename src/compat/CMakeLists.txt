# The packages in the folders beside this file carry upstream's names. colcon does not look inside
# a package, so it never builds them, and they cannot shadow the real ones. This package builds
# and installs each one that is absent.
cmake_minimum_required(VERSION 3.23)
project(lmm3dp_compat NONE)

find_package(ament_cmake_core REQUIRED)
include(ExternalProject)

foreach(package control_msgs controller_manager_msgs franka_msgs tf2_msgs)
  # What an earlier build of this package installed is not the real one.
  string(REPLACE ":" ";" prefixes "$ENV{AMENT_PREFIX_PATH}")
  list(REMOVE_ITEM prefixes "${CMAKE_INSTALL_PREFIX}")
  unset(real)
  find_path(real share/${package}/package.xml PATHS ${prefixes} NO_DEFAULT_PATH NO_CACHE)
  if(real)
    message(STATUS "Using ${package} from ${real}")
    continue()
  endif()
  ExternalProject_Add(${package}
    SOURCE_DIR "${CMAKE_CURRENT_SOURCE_DIR}/${package}"
    BUILD_ALWAYS ON
    CMAKE_ARGS
      -DBUILD_TESTING=OFF
      "-DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}"
      "-DCMAKE_INSTALL_PREFIX=${CMAKE_INSTALL_PREFIX}"
      "-DPython3_EXECUTABLE=${Python3_EXECUTABLE}"
  )
endforeach()

ament_package()
