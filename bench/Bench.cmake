# The programs that bench/run.py needs beside pinhole, linked as pinhole is.
add_custom_target(bench_tools)
foreach(tool empty_handler load)
  add_executable(bench_${tool} EXCLUDE_FROM_ALL ${CMAKE_CURRENT_LIST_DIR}/tools/${tool}.cpp)
  target_link_libraries(bench_${tool} PRIVATE pinhole::kube deps::httplib)
  target_link_options(bench_${tool} PRIVATE $<$<BOOL:${PINHOLE_STATIC}>:-static>)
  add_dependencies(bench_tools bench_${tool})
endforeach()
