Feature: No sample runs unless the operator asks, and never outside a sandbox
  The programs here are written by the steps, and are harmless. gVisor is real; CAPEv2 is played by a local server.

  Background:
    Given a mark and a port of this host, for a sample to leave alone
    And an empty folder "scratch"

  Scenario: By default nothing runs, the job says so, and no behaviour is invented
    Given a feeder "lab"
    And a script "script" that writes a file
    When "lab" has "script" analysed
    Then the analysis of "script" reads:
      | stages.detonation.status | skipped          |
      | stages.detonation.reason | naming detonator |
      | network_isolation        | false            |
      | evasion_observed         | false            |
    When "lab" fetches the results of "script"
    Then the results hold 1 file
    And the results hold no process
    And the results hold no network-traffic
    And no sample has left the mark on this host, or reached the port

  Scenario: A detonator that does not exist stops the server
    Then a server started with "--detonator host" stops at once, naming "detonator"

  @corpus
  Scenario: gVisor shows what a Linux program or a script did, and the host is untouched
    Given gVisor is installed
    And a sample server started with "--detonator gvisor"
    And "admin" opens the investigation "Nightjar"
    And a program "busy" that writes a file, starts a child and connects to its own loopback
    When "admin" has "busy" analysed with "investigation_id={Nightjar}"
    Then the analysis of "busy" reads:
      | stages.detonation.status | done  |
      | network_isolation        | true  |
      | evasion_observed         | false |
    And the results of "busy" stand in "Nightjar" as confirmed
    When "admin" fetches the results of "busy"
    Then the results are a bundle under one grouping named "Custody sandbox analysis - busy"
    And every result is from the sandbox, and confirmed in "Nightjar"
    And the results hold 1 file with name "naming {mark}.written"
    And the results hold 2 process
    And the results hold 1 process with command_line "naming as-a-child"
    And the results hold 1 network-traffic with dst_port "{port}"
    And the results hold 1 ipv4-addr with value "127.0.0.1"

    Given a script "script" that writes a file
    When "admin" has "script, t64.exe" analysed
    And "admin" fetches the results of "script"
    Then the results hold 1 file with name "naming {mark}.written"
    And the results hold no network-traffic
    But the analysis of "t64.exe" reads:
      | stages.detonation.status | skipped |
      | stages.detonation.reason | given   |
    And no sample has left the mark on this host, or reached the port
    When "admin" fetches the results of "busy" with "strict=true"
    Then the results pass the OASIS schemas

  Scenario: A program that never ends is stopped
    Given gVisor is installed
    And a sample server started with "--detonator gvisor --detonation-timeout 3s TMPDIR={scratch}"
    And a program "endless" that never ends
    When "admin" uploads "endless"
    Then a sandbox is at work
    And the analysis of "endless" becomes completed
    And the analysis of "endless" reads:
      | timeout_seconds          | 3            |
      | duration_seconds         | from 3 to 45 |
      | stages.detonation.reason | like time    |
    And no sandbox is left running
    When "admin" fetches the results of "endless"
    Then the results hold 1 file with name "naming {mark}.began"

  Scenario: A program that eats memory is stopped
    Given gVisor is installed
    And a sample server started with "--detonator gvisor --detonation-memory 192MiB TMPDIR={scratch}"
    And a program "greedy" that eats 768 MiB of memory
    When "admin" has "greedy" analysed
    And "admin" fetches the results of "greedy"
    Then the results hold 1 file with name "naming {mark}.began"
    But the results hold no file with name "naming {mark}.survived"
    And the analysis of "greedy" has stages.detonation.reason "naming memory"
    And no sandbox is left running

  @corpus
  Scenario: CAPE runs Windows programs, and what it saw becomes the results
    Given a stand-in for CAPE whose tasks are reported
    And a sample server started with "--detonator cape --cape-url {CAPE} CAPE_API_TOKEN={token}"
    When "admin" has "ls, t64.exe" analysed
    Then CAPE has been given "t64.exe" and nothing else, with no route to any network
    And the analysis of "ls" has stages.detonation.status "skipped"
    And the analysis of "t64.exe" reads:
      | stages.detonation.status | done |
      | network_isolation        | true |
      | evasion_observed         | true |
    When "admin" fetches the results of "t64.exe" with "strict=true"
    Then the results hold 2 process
    And the results hold 1 file with name "naming update.dll"
    And the results hold 1 network-traffic with dst_port "443"
    And the results hold 1 indicator with pattern "naming '203.0.113.7'"
    And the results hold 1 indicator with pattern "naming 'updates.example'"
    And the results hold 1 attack-pattern with external_references "naming T1059.003"
    And the results hold 1 malware-analysis with result "malicious"
    And the server's log never mentions the engine's key "{token}"
    And the results pass the OASIS schemas

  Scenario: A detonation that fails never looks clean
    Given a stand-in for CAPE whose tasks fail
    And a sample server started with "--detonator cape --cape-url {CAPE} CAPE_API_TOKEN={token}"
    When "admin" has "t64.exe" analysed
    Then the analysis of "t64.exe" reads:
      | stages.static.status     | done   |
      | stages.detonation.status | failed |
      | stages.detonation.reason | given  |
      | network_isolation        | false  |

  Scenario: An interrupted detonation is recorded as such, and not repeated
    Given gVisor is installed
    And a stand-in for CAPE whose tasks never end
    And a sample server started with "--detonator cape,gvisor --cape-url {CAPE} CAPE_API_TOKEN={token} --detonation-timeout 2m --workers 4 TMPDIR={scratch}"
    And a program "endless" that never ends
    And "admin" uploads "t64.exe"
    And "admin" uploads "endless"
    And CAPE has been given "t64.exe" and nothing else, with no route to any network
    And a sandbox is at work
    And the analysis of "t64.exe" reads:
      | status       | running |
      | started_at   | a time  |
      | completed_at | null    |
    And the sample routes answer so:
      | request                        | admin |
      | GET /analyses/{t64.exe}/bundle | 409   |
    When the server is killed
    Then no sandbox is left running
    When the server is started again
    Then the analysis of "t64.exe" becomes completed
    And the analysis of "endless" becomes completed
    And the analysis of "t64.exe" reads:
      | stages.detonation.status | failed             |
      | stages.detonation.reason | naming interrupted |
    And the analysis of "endless" reads:
      | stages.detonation.status | failed             |
      | stages.detonation.reason | naming interrupted |
    And CAPE has been given "t64.exe" and nothing else, with no route to any network
    When "admin" fetches the results of "endless"
    Then the results hold no process
