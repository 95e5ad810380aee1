# Rules for Windows programs. Only what ordinary programs seldom do names an ATT&CK technique.
rule:
  meta:
    name: start a Windows program
    namespace: host-interaction/process/create
    scopes: {static: file, dynamic: unsupported}
  features:
    - or:
      - import: CreateProcess
      - import: CreateProcessAsUser
      - import: ShellExecute
      - import: ShellExecuteEx
      - import: WinExec
---
rule:
  meta:
    name: list running processes
    namespace: host-interaction/process/list
    scopes: {static: file, dynamic: unsupported}
  features:
    - or:
      - and:
        - import: CreateToolhelp32Snapshot
        - import: Process32Next
      - import: EnumProcesses
      - import: K32EnumProcesses
---
rule:
  meta:
    name: write and run code in another process
    namespace: host-interaction/process/inject
    scopes: {static: file, dynamic: unsupported}
    att&ck:
      - Defense Evasion::Process Injection [T1055]
  features:
    - and:
      - or:
        - import: VirtualAllocEx
        - import: NtAllocateVirtualMemory
      - or:
        - import: WriteProcessMemory
        - import: NtWriteVirtualMemory
      - or:
        - import: CreateRemoteThread
        - import: CreateRemoteThreadEx
        - import: NtCreateThreadEx
        - import: RtlCreateUserThread
---
rule:
  meta:
    name: replace the image of a new process
    namespace: host-interaction/process/inject
    scopes: {static: file, dynamic: unsupported}
    att&ck:
      - Defense Evasion::Process Injection::Process Hollowing [T1055.012]
  features:
    - and:
      - import: CreateProcess
      - or:
        - import: NtUnmapViewOfSection
        - import: ZwUnmapViewOfSection
      - or:
        - import: WriteProcessMemory
        - import: NtWriteVirtualMemory
      - or:
        - import: SetThreadContext
        - import: Wow64SetThreadContext
        - import: NtSetContextThread
---
rule:
  meta:
    name: change the privileges of a token
    namespace: host-interaction/process/modify
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - import: LookupPrivilegeValue
      - import: AdjustTokenPrivileges
---
rule:
  meta:
    name: dump the memory of LSASS
    namespace: collection/credentials
    scopes: {static: file, dynamic: unsupported}
    att&ck:
      - Credential Access::OS Credential Dumping::LSASS Memory [T1003.001]
  features:
    - and:
      - import: MiniDumpWriteDump
      - import: OpenProcess
      - string: /\blsass\.exe/i
---
rule:
  meta:
    name: decrypt saved browser passwords
    namespace: collection/browser
    scopes: {static: file, dynamic: unsupported}
    att&ck:
      - Credential Access::Credentials from Password Stores::Credentials from Web Browsers [T1555.003]
  features:
    - and:
      - import: CryptUnprotectData
      - string: /select .*password_value.* from logins/i
      - string: /\\User Data\b/i
---
rule:
  meta:
    name: record keystrokes
    namespace: collection/keylog
    scopes: {static: file, dynamic: unsupported}
    att&ck:
      - Collection::Input Capture::Keylogging [T1056.001]
  features:
    - and:
      - or:
        - import: SetWindowsHookEx
        - import: GetAsyncKeyState
      - import: GetForegroundWindow
      - string: /\[(backspace|caps ?lock|page ?down)\]/i
---
rule:
  meta:
    name: read the clipboard
    namespace: host-interaction/clipboard
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - import: OpenClipboard
      - import: GetClipboardData
---
rule:
  meta:
    name: write to the registry
    namespace: host-interaction/registry/create
    scopes: {static: file, dynamic: unsupported}
  features:
    - or:
      - import: RegSetValue
      - import: RegSetValueEx
      - import: RegSetKeyValue
      - import: NtSetValueKey
---
rule:
  meta:
    name: write to the registry and name a Run key
    namespace: persistence/registry/run
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - or:
        - import: RegSetValue
        - import: RegSetValueEx
        - import: RegSetKeyValue
      - string: /\\CurrentVersion\\Run(Once)?(\\|$)/i
---
rule:
  meta:
    name: install a Windows service
    namespace: host-interaction/service/create
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - import: OpenSCManager
      - import: CreateService
---
rule:
  meta:
    name: make HTTP requests with WinINet or WinHTTP
    namespace: communication/http/client
    scopes: {static: file, dynamic: unsupported}
  features:
    - or:
      - import: HttpSendRequest
      - import: HttpSendRequestEx
      - import: InternetOpenUrl
      - import: WinHttpSendRequest
---
rule:
  meta:
    name: download a file and start a program
    namespace: communication/http/client
    scopes: {static: file, dynamic: unsupported}
    att&ck:
      - Command and Control::Ingress Tool Transfer [T1105]
  features:
    - and:
      - or:
        - import: URLDownloadToFile
        - import: URLDownloadToCacheFile
      - or:
        - import: CreateProcess
        - import: ShellExecute
        - import: ShellExecuteEx
        - import: WinExec
---
rule:
  meta:
    name: encrypt with CryptoAPI or CNG
    namespace: data-manipulation/encryption
    scopes: {static: file, dynamic: unsupported}
  features:
    - or:
      - import: CryptEncrypt
      - import: BCryptEncrypt
---
rule:
  meta:
    name: look up Windows functions at run time
    namespace: linking/runtime-linking
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - or:
        - import: LoadLibrary
        - import: LoadLibraryEx
      - import: GetProcAddress
---
rule:
  meta:
    name: delete shadow copies by command
    namespace: impact/inhibit-system-recovery
    scopes: {static: file, dynamic: unsupported}
    att&ck:
      - Impact::Inhibit System Recovery [T1490]
  features:
    - and:
      - os: windows
      - or:
        - string: /vssadmin(\.exe)?"? +delete +shadows/i
        - string: /wmic(\.exe)?"? +shadowcopy +delete/i
---
rule:
  meta:
    name: clear a Windows event log
    namespace: anti-analysis/anti-forensic/clear-logs
    scopes: {static: file, dynamic: unsupported}
  features:
    - or:
      - import: ClearEventLog
      - import: EvtClearLog
