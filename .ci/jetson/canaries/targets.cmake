# Adds the canaries that show that old-tools can fail, built as the project's own code is.
# The others in this folder serve the kernels lane.

function(add_canaries)
  foreach(file cpp17_in_cuda.cu guarded_cuda_call.cu member_decltype.cu new_cuda_call.cu new_header.cpp)
    get_filename_component(name ${file} NAME_WE)
    add_executable(canary_${name} EXCLUDE_FROM_ALL ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${file})
    spectrad_target(canary_${name})
    target_link_libraries(canary_${name} PRIVATE spectrad_dsp CUDA::cudart)
  endforeach()
endfunction()

cmake_language(DEFER CALL add_canaries)
