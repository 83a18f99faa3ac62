# Each library, with the settings that every unit must agree on.

# copy_archive(ORIGINAL COPY option...): a static library, changed by objcopy's options.
function(copy_archive original copy)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original})
  execute_process(COMMAND ${CMAKE_OBJCOPY} --preserve-dates ${ARGN} ${original} ${copy} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(OPENSSL_USE_STATIC_LIBS ${PINHOLE_STATIC})
# The presets name the prefix that `make` fills from cmake/openssl.yml. Without it, or in a build
# that is not static, any OpenSSL 3 is taken.
set(PINHOLE_OPENSSL "" CACHE PATH "A prefix with the static OpenSSL to link")
file(GLOB pinned_openssl CONFIGURE_DEPENDS ${PINHOLE_OPENSSL}/lib/libssl.a)
if(PINHOLE_STATIC AND PINHOLE_OPENSSL AND pinned_openssl)
  # No exception passes through OpenSSL, and its unwind tables would add half a megabyte to the image.
  foreach(part ssl crypto)
    string(TOUPPER OPENSSL_${part}_LIBRARY variable)
    set(${variable} ${PROJECT_BINARY_DIR}/lib${part}.a)
    copy_archive(${PINHOLE_OPENSSL}/lib/lib${part}.a ${${variable}} --remove-section=*.eh_frame)
  endforeach()
  set(OPENSSL_INCLUDE_DIR ${PINHOLE_OPENSSL}/include)
  find_package(OpenSSL 3 REQUIRED)
  # The compiler searches its own prefix, which has another version's headers, before any other system folder.
  set_target_properties(OpenSSL::SSL OpenSSL::Crypto PROPERTIES SYSTEM OFF)
  add_compile_options($<$<CXX_COMPILER_ID:Clang>:--system-header-prefix=openssl/>)
else()
  find_package(OpenSSL 3 REQUIRED)
endif()
find_package(Threads REQUIRED)
# conda-forge's libstdc++ refers to these only weakly, so a static link would leave them null.
if(PINHOLE_STATIC)
  foreach(name cond_broadcast cond_destroy cond_signal cond_wait create detach getspecific join key_create key_delete
               mutex_lock mutex_unlock once rwlock_rdlock rwlock_unlock rwlock_wrlock setspecific)
    add_link_options(LINKER:--undefined=pthread_${name})
  endforeach()
endif()
find_package(tl-expected REQUIRED)
find_package(RapidJSON REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)

add_library(deps::rapidjson INTERFACE IMPORTED)
target_link_libraries(deps::rapidjson INTERFACE RapidJSON)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  target_compile_definitions(deps::rapidjson INTERFACE RAPIDJSON_SSE2)
endif()

# Headers alone: the packaged targets of these two bring shared libraries and compression along.
find_path(SPDLOG_INCLUDE_DIR spdlog/spdlog.h REQUIRED)
add_library(deps::spdlog INTERFACE IMPORTED)
target_include_directories(deps::spdlog INTERFACE ${SPDLOG_INCLUDE_DIR})
target_compile_definitions(deps::spdlog INTERFACE SPDLOG_FMT_EXTERNAL FMT_HEADER_ONLY)

find_path(HTTPLIB_INCLUDE_DIR httplib.h REQUIRED)
add_library(deps::httplib INTERFACE IMPORTED)
target_include_directories(deps::httplib INTERFACE ${HTTPLIB_INCLUDE_DIR})
target_link_libraries(deps::httplib INTERFACE OpenSSL::SSL Threads::Threads)
target_compile_definitions(deps::httplib INTERFACE
  CPPHTTPLIB_OPENSSL_SUPPORT
  CPPHTTPLIB_LISTEN_BACKLOG=1024
  # Idle connections wake this often. It delays shutdown, not requests.
  CPPHTTPLIB_KEEPALIVE_TIMEOUT_CHECK_INTERVAL_USECOND=500000
  # "Expect: 100-continue" can hang over TLS 1.3.
  CPPHTTPLIB_EXPECT_100_THRESHOLD=0)

find_path(YAML_INCLUDE_DIR yaml.h REQUIRED)
find_library(YAML_LIBRARY NAMES libyaml.a yaml REQUIRED)
add_library(deps::yaml INTERFACE IMPORTED)
target_include_directories(deps::yaml INTERFACE ${YAML_INCLUDE_DIR})
if(PINHOLE_STATIC)
  # libyaml has no setting for its allocator, so a copy calls that of src/manifest/yaml_memory.cpp.
  copy_archive(${YAML_LIBRARY} ${PROJECT_BINARY_DIR}/libyaml.a --redefine-sym=malloc=pinhole_yaml_malloc
               --redefine-sym=realloc=pinhole_yaml_realloc --redefine-sym=free=pinhole_yaml_free)
  target_link_libraries(deps::yaml INTERFACE ${PROJECT_BINARY_DIR}/libyaml.a)
else()
  target_link_libraries(deps::yaml INTERFACE ${YAML_LIBRARY})
endif()
