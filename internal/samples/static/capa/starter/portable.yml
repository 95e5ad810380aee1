# Rules for any system. Only what ordinary programs seldom do names an ATT&CK technique.
rule:
  meta:
    name: connect a socket
    namespace: communication/socket/connect
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - or:
        - import: socket
        - import: WSASocket
      - or:
        - import: connect
        - import: WSAConnect
---
rule:
  meta:
    name: accept connections
    namespace: communication/socket/listen
    scopes: {static: file, dynamic: unsupported}
  features:
    - and:
      - import: listen
      - or:
        - import: accept
        - import: accept4
        - import: WSAAccept
        - import: AcceptEx
---
rule:
  meta:
    name: resolve host names
    namespace: communication/dns
    scopes: {static: file, dynamic: unsupported}
  features:
    - or:
      - import: getaddrinfo
      - import: GetAddrInfo
      - import: gethostbyname
      - import: DnsQuery_
---
rule:
  meta:
    name: transfer data with libcurl
    namespace: communication/http/client
    scopes: {static: file, dynamic: unsupported}
  features:
    - or:
      - import: curl_easy_perform
      - import: curl_multi_perform
---
rule:
  meta:
    name: capture packets with libpcap
    namespace: collection/network
    scopes: {static: file, dynamic: unsupported}
  features:
    - or:
      - import: pcap_open_live
      - import: pcap_activate
---
rule:
  meta:
    name: attach a shell to a network connection
    namespace: communication/c2/shell
    scopes: {static: file, dynamic: unsupported}
    att&ck:
      - Execution::Command and Scripting Interpreter::Unix Shell [T1059.004]
  features:
    - or:
      - string: /\b(ba)?sh -i +>& *\/dev\/tcp\//
      - string: /\b(nc|ncat|netcat) .*-e +\/bin\/(ba)?sh\b/
---
rule:
  meta:
    name: have the sections of UPX
    namespace: anti-analysis/packer/upx
    scopes: {static: file, dynamic: unsupported}
    att&ck:
      - Defense Evasion::Obfuscated Files or Information::Software Packing [T1027.002]
  features:
    - and:
      - section: UPX0
      - section: UPX1
