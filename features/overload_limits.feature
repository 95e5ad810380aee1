@soak
Feature: One tenant at every limit
  Just below a limit the server lives, and past it the refusal is quick and names it. All the while another tenant reads.
  Each server has the default limits, under a memory cap that would end it.

  Background:
    Given a server capped at 1024 MiB, with "--workers 2 --outbound-allow 127.0.0.1"
    And another tenant keeps reading

  Scenario: Past each limit
    Then each of these is refused within 10 seconds:
      | input                               | size    | status | naming        |
      | MiB of logs                         | 257     | 413    | 256 MiB       |
      | lines of a list                     | 1000001 | 413    | 1000000       |
      | KiB in one line of a list           | 257     | 413    | 256 KiB       |
      | columns of a table                  | 1001    | 413    | 1000          |
      | MiB of a text                       | 17      | 413    | 16 MiB        |
      | attributes of a MISP event          | 200001  | 413    | 200000        |
      | MiB of comments in a MISP event     | 65      | 413    | 64 MiB        |
      | values to look up                   | 10001   | 422    | 10000         |
      | values in a text to look up         | 400000  | 422    | 10000         |
      | values to sweep for                 | 100001  | 422    | 100000        |
      | values of a warninglist             | 250001  | 422    | 250000        |
      | characters of a note                | 100001  | 422    | 100000        |
    And a poll of a server that sends without end fails, naming "256 MiB"
    And the other tenant's reads have each taken under a second
    And the server's memory has stayed under 600 MiB

  Scenario: The largest inputs
    Then each of these is carried out:
      | input                           | size    |
      | MiB of logs                     | 255     |
      | lines of a list                 | 1000000 |
      | columns of a table              | 1000    |
      | MiB of a text                   | 15      |
      | attributes of a MISP event      | 200000  |
      | MiB of comments in a MISP event | 63      |
      | values to look up               | 10000   |
      | values to sweep for             | 100000  |
      | values of a warninglist         | 250000  |
      | parts of a mail                 | 1001    |
      | MiB of a mail                   | 127     |
      | MiB in a part of a document     | 200     |
    And the other tenant's reads have each taken under a second
    And the server's memory has stayed under 600 MiB

  Scenario: The densest objects
    Then each of these is carried out:
      | input                    | size    |
      | words in one object      | 2000000 |
      | aliases of one object    | 1000000 |
      | references of one object | 1000000 |
      | values in one object     | 50000   |
    And an object of 50001 values is rejected, naming "50000"
    And the other tenant's reads have each taken under a second
    And the server's memory has stayed under 600 MiB

  Scenario: Exports of large objects take turns
    Given "admin" opens the investigation "Large"
    And it holds 8 objects of 15360 KiB
    When a crowd of 8 export the investigation
    Then the whole crowd is answered "200"
    And a report is drafted from it
    And the other tenant's reads have each taken under a second
    And the server's memory has stayed under 600 MiB

  Scenario: The authors of what is filed count towards an export
    Given "admin" opens the investigation "Signed"
    And it holds 8 indicators, each by an unfiled author of 15 MiB
    When a crowd of 8 export the investigation
    Then the whole crowd is answered "200, 503 --max-export-memory"
    And some of the crowd are answered "200"
    Given it holds 14 indicators, each by an unfiled author of 15 MiB
    When "admin" exports the evidence up to "red"
    Then it is refused with 422, naming "--max-export-memory"
    And the server's memory has stayed under 600 MiB

  Scenario: Large extracts take turns
    Given "admin" opens the investigation "Large"
    And it holds 1000 objects of 60 KiB
    When a crowd of 8 take an extract of the investigation
    Then the whole crowd is answered "200, 503 --max-export-memory"
    And some of the crowd are answered "200"
    And the other tenant's reads have each taken under a second
    And the server's memory has stayed under 600 MiB

  Scenario: Many readers of long notes
    Given "admin" opens the investigation "Wordy"
    And it holds 300 notes of 100000 characters
    When a crowd of 100 ask for the investigation and never read
    Then the whole crowd is answered "200"
    And the record holds all 300 notes, whole
    When a crowd of 100 ask for 200 of its notes and never read
    Then the whole crowd is answered "200, 503 --max-answer-memory"
    And some of the crowd are answered "200"
    And the other tenant's reads have each taken under a second
    And the server's memory has stayed under 600 MiB

  Scenario: An address that thousands of objects name
    Given 6000 indicators of "192.0.2.7", which each indicate one malware
    When "admin" builds from the seeds "192.0.2.7"
    Then the build says that it is truncated, and has filed 2001 objects
    When "admin" expands "192.0.2.7"
    Then the job added 500 nodes and 500 edges
    When "admin" builds from the name seed "Crowded"
    Then the build says that it is truncated, and has filed 10001 objects
    And the other tenant's reads have each taken under a second
