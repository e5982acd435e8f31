// A wrong option value, or a folder that cannot be written, is an error that names the cause.
// RUN: rm -rf %t && touch %t
// RUN: not %ptx %plugin -mllvm -warpfence-report=%t/reports %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=FOLDER
// FOLDER: error: warpfence: cannot write a report in '{{.*}}/reports': Not a directory

// RUN: not %ptx %plugin -mllvm -warpfence-report= %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=EMPTY
// EMPTY: error: warpfence: -warpfence-report needs the name of a folder

// RUN: not %ptx %plugin -mllvm -warpfence-mode=mend %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=MODE
// MODE: warpfence-mode option: {{.*}}'mend'

// RUN: not %ptx %plugin -mllvm -warpfence-layout=on %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=LAYOUT
// LAYOUT: warpfence-layout option: {{.*}}'on'

// RUN: not %ptx %plugin -mllvm -warpfence-block=64,32 %s -o /dev/null 2>&1 | FileCheck %s --check-prefix=BLOCK
// BLOCK: '64,32' is not a block shape X[,Y[,Z]] of 1 to 1024 threads

KERNEL(32) {}
