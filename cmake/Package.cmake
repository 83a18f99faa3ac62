# The version, `cmake --install`, and the release archive.
set(PINHOLE_COMMIT "" CACHE STRING "The commit that --version names; asked of git if empty")

# A unit of its own, rewritten only when the commit changes, so that nothing else is compiled again.
set(version_source ${PROJECT_BINARY_DIR}/version.cpp)
add_custom_target(version_source
  COMMAND ${CMAKE_COMMAND} -DOUT=${version_source} -DVERSION=${PROJECT_VERSION} -DCOMMIT=${PINHOLE_COMMIT}
          -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} BYPRODUCTS ${version_source} COMMENT "Reading the commit" VERBATIM)
target_sources(pinhole_cli PRIVATE ${version_source})

# OpenSSL and the C and C++ libraries take 7 of the image's 10 MB, so only the busiest modules are built for speed.
if(PINHOLE_STATIC)
  foreach(module cli cluster controller offline pki rbac telemetry)
    target_compile_options(pinhole_${module} PRIVATE -Oz)
  endforeach()
  foreach(module kube nodeclaim pointer policy server)
    target_compile_options(pinhole_${module} PRIVATE -Os)
  endforeach()
  # Of an inline function or a template, the linker keeps the first copy that it meets. That must be a fast one.
  foreach(module json workload manifest base projection admission)
    target_link_libraries(pinhole PRIVATE $<TARGET_OBJECTS:pinhole_${module}>)
  endforeach()
  if(CMAKE_LINKER_TYPE STREQUAL LLD)
    target_link_options(pinhole PRIVATE LINKER:--icf=all,-O2)
    # A static program reads all its unwind tables at each start unless these two are null.
    # Exceptions then use the linker's index of those tables, as in a dynamic program.
    target_link_options(pinhole PRIVATE LINKER:--defsym=__register_frame_info=0,--defsym=__deregister_frame_info=0)
  endif()
endif()

include(GNUInstallDirs)
install(TARGETS pinhole)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/links)
file(CREATE_LINK pinhole ${PROJECT_BINARY_DIR}/links/kubectl-pinhole SYMBOLIC)
install(FILES ${PROJECT_BINARY_DIR}/links/kubectl-pinhole TYPE BIN)
install(PROGRAMS packaging/completions/kubectl.sh TYPE BIN RENAME kubectl_complete-pinhole)
install(FILES packaging/completions/pinhole.bash
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME pinhole)
install(FILES packaging/completions/pinhole.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _pinhole)
install(FILES packaging/completions/pinhole.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(DIRECTORY manifests/ DESTINATION ${CMAKE_INSTALL_DATADIR}/pinhole)
install(FILES LICENSE TYPE DOC)

string(TOLOWER "pinhole-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}" CPACK_PACKAGE_FILE_NAME)
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_OUTPUT_FILE_PREFIX ${PROJECT_SOURCE_DIR}/dist)
set(CPACK_PACKAGE_CHECKSUM SHA256)
set(CPACK_STRIP_FILES ON)
include(CPack)
