target_sources(gui-tests PRIVATE)

# A test that starts a display library or a GL driver. Those leak, so it does not look for leaks.
# It never reaches the developer's own display.
function(driver_test name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "" "COMMAND;PROPERTIES")
  add_test(NAME "gui: ${name}" COMMAND ${given_COMMAND})
  set_tests_properties("gui: ${name}" PROPERTIES ${given_PROPERTIES} TIMEOUT 120
    ENVIRONMENT_MODIFICATION
    "ASAN_OPTIONS=set:detect_leaks=0;DISPLAY=unset:;WAYLAND_DISPLAY=unset:")
endfunction()

driver_test("a screenshot is a PNG of the overlay"
  COMMAND gui-tests [offscreen] PROPERTIES SKIP_RETURN_CODE 4)
driver_test("no display gets the way to do without one"
  COMMAND stepcast-gui gui PROPERTIES PASS_REGULAR_EXPRESSION "no display.*--screenshot")
driver_test("no GL driver gets the command that installs one"
  COMMAND stepcast-gui gui --screenshot never-written.png
  PROPERTIES ENVIRONMENT __EGL_VENDOR_LIBRARY_FILENAMES=none
             PASS_REGULAR_EXPRESSION "apt install.*dnf install")

find_program(xvfb_run xvfb-run)
if(xvfb_run)
  driver_test("a real window shows the overlay"
    COMMAND ${xvfb_run} -a -s "-screen 0 1280x720x24" $<TARGET_FILE:gui-tests> [window])
else()
  driver_test("a real window shows the overlay"
    COMMAND ${CMAKE_COMMAND} -E echo "needs xvfb-run" PROPERTIES SKIP_REGULAR_EXPRESSION needs)
endif()
