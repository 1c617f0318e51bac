; The variable and the command line add up, and the command line wins.
;
; RUN: env POLYTILE_LOG=polytile::plugin=debug POLYTILE_OPTIONS='force tile-size=8 parallel' \
; RUN:   %opt -passes=polytile -disable-output %s \
; RUN:   -polytile-tile-size=4 -polytile-parallel=false -polytile-import-jscop 2>&1 | FileCheck %s
; CHECK: force: true, tile_size: Some(4), parallel: false, {{.*}} import_jscop: Some("")
;
; RUN: %opt --help | FileCheck %s --check-prefix HELP
; HELP: --polytile-tile-size=<N> {{.*}} Override the cache tile sizes
