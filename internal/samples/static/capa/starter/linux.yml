# Rules for Linux programs. Only what ordinary programs seldom do names an ATT&CK technique.
rule:
  meta:
    name: start a Linux program
    namespace: host-interaction/process/create
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - os: linux
      - or:
        - import: execl
        - import: execle
        - import: execlp
        - import: execv
        - import: execve
        - import: execvp
        - import: execvpe
        - import: posix_spawn
        - import: posix_spawnp
---
rule:
  meta:
    name: run a shell command
    namespace: host-interaction/process/create
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - os: linux
      - or:
        - import: system
        - import: popen
---
rule:
  meta:
    name: detach from the terminal
    namespace: host-interaction/process/daemon
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - os: linux
      - or:
        - import: daemon
        - and:
          - import: fork
          - import: setsid
---
rule:
  meta:
    name: trace or write to another process
    namespace: host-interaction/process/trace
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - os: linux
      - or:
        - import: ptrace
        - import: process_vm_writev
---
rule:
  meta:
    name: change the user of the process
    namespace: host-interaction/process/modify
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - os: linux
      - or:
        - import: setuid
        - import: seteuid
        - import: setreuid
        - import: setresuid
---
rule:
  meta:
    name: create a file in memory and run a descriptor
    namespace: load-code/elf
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - os: linux
      - import: memfd_create
      - import: fexecve
---
rule:
  meta:
    name: look up Linux functions at run time
    namespace: linking/runtime-linking
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - os: linux
      - import: dlopen
      - import: dlsym
---
rule:
  meta:
    name: load a kernel module
    namespace: host-interaction/kernel/module
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - os: linux
      - or:
        - import: init_module
        - import: finit_module
        - import: kmod_module_insert_module
        - import: kmod_module_probe_insert_module
---
rule:
  meta:
    name: read password hashes
    namespace: host-interaction/accounts
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - os: linux
      - or:
        - import: getspnam
        - import: getspnam_r
        - import: getspent
---
rule:
  meta:
    name: wrap directory listing and name the preload file
    namespace: persistence/preload
    scopes: {static: file, dynamic: unsupported}
    att&ck:
      - Persistence::Hijack Execution Flow::Dynamic Linker Hijacking [T1574.006]
  features:
    - and:
      - os: linux
      - import: dlsym
      - or:
        - export: readdir
        - export: readdir64
      - substring: ld.so.preload
