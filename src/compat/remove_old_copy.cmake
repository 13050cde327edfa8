# Earlier versions installed a stand-in straight into the prefix, where it hides the real package.
function(remove_old_copy prefix package)
  set(manifest "${prefix}/share/${package}/package.xml")
  if(NOT EXISTS "${manifest}")
    return()
  endif()
  # In a merged install, the real package may be the one that lies here.
  file(STRINGS "${manifest}" theirs REGEX "<maintainer")
  file(STRINGS "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${package}/package.xml" ours REGEX "<maintainer")
  if(NOT theirs STREQUAL ours)
    return()
  endif()
  file(GLOB files
    "${prefix}/include/${package}"
    "${prefix}/lib/lib${package}__*"
    "${prefix}/lib/python*/site-packages/${package}"
    "${prefix}/lib/python*/site-packages/${package}-*"
    "${prefix}/share/ament_index/resource_index/*/${package}"
    "${prefix}/share/${package}"
  )
  file(REMOVE_RECURSE ${files})
endfunction()
