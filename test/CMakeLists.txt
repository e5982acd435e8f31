add_subdirectory(executor)
add_subdirectory(fuzz)

# Makes a folder of lit tests one ctest test.
function(warpfence_add_lit_folder folder)
  add_test(NAME lit.${folder}
    COMMAND "${WARPFENCE_LIT}" --succinct --verbose "${PROJECT_BINARY_DIR}/test/${folder}")
endfunction()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
foreach(folder IN ITEMS machine barriers shapes roles global misuse async cluster tmem ptx interface strange toolkit fuzz random
                        harm prover aimed)
  warpfence_add_lit_folder(${folder})
endforeach()
add_subdirectory(layout)
warpfence_add_lit_folder(banks)
add_subdirectory(gpu)
warpfence_add_lit_folder(command)
warpfence_add_lit_folder(measure)
warpfence_add_lit_folder(package)
warpfence_add_lit_folder(report)
warpfence_add_lit_folder(launches)
