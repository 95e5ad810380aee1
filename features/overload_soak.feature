@soak
Feature: Overload and limits at their default sizes
  Each server has the default limits, under a memory cap that would end it.

  Scenario: A flood of uploads that each stall in a large object
    Given a server capped at 1024 MiB
    When a crowd of 400 stall 15 MiB into an object
    Then some of the crowd are answered "503 --max-uploads"
    And the probes, the kill switch and ordinary requests answer
    And the whole crowd is answered "503 --max-uploads, 429 --min-rate, a broken connection"
    And the server's memory has stayed under 900 MiB

  Scenario: A flood of rule fixtures
    Given a server capped at 1024 MiB, with "--workers 0"
    When a crowd of 40 each test a rule on a fixture of 15 MiB
    Then the probes, the kill switch and ordinary requests answer
    And the whole crowd is answered "202, 503 --max-json-memory, a broken connection"
    And some of the crowd are answered "202"
    And the server's memory has stayed under 900 MiB

  Scenario: Many clients that never read a large answer
    Given a server capped at 1024 MiB, with "--workers 2"
    And "admin" opens the investigation "Large"
    And an object of 15 MiB between two indicators
    And "admin" sends it into the investigation
    When a crowd of 200 ask for the large object and never read
    Then the probes, the kill switch and ordinary requests answer
    And the whole crowd is answered "200, 503 --max-answer-memory"
    When the crowd leaves
    And a crowd of 200 export the investigation and never read
    Then 192 of the crowd are answered "503 --max-exports"
    And the probes, the kill switch and ordinary requests answer
    And the server's memory has stayed under 900 MiB

  Scenario: Every stream and every connection is taken
    Given a server capped at 1024 MiB
    When 8 crowds of 500 follow the history and never read, each answered "200"
    And a crowd of 100 follow the history and never read
    Then 4 of the crowd are answered "503 --max-streams"
    When 5000 connections are opened that never finish a request
    Then the probes, the kill switch and ordinary requests answer
    And the first 900 of those connections are closed
    And the server's memory has stayed under 900 MiB

  Scenario: Followers of a long history that never read
    Given a server capped at 1024 MiB
    And the history holds 8 MiB of rules
    When a crowd of 100 follow the history and never read
    Then the whole crowd is answered "200"
    And the probes, the kill switch and ordinary requests answer
    And the crowd has had 8 seconds
    And the server's memory has stayed under 768 MiB

  Scenario: The limits on JSON and on an ingest
    Given a server capped at 512 MiB
    When "admin" opens an investigation with a description of 1 MiB
    Then it is refused with 413, naming "--max-json-size"
    Given an indicator nested 10000000 deep
    When "intake" sends it
    Then it is refused with 400, naming "64"
    Given a gzip bomb of 4096 MiB of one string
    When "intake" sends it
    Then it is refused with 413, naming "256 MiB"
    When "intake" streams 257 MiB, while the server is watched
    Then it is refused with 413, naming "--max-ingest-size"
    Given an array of 1000001 empty entries
    When "intake" sends it
    Then it is refused with 413, naming "1000000 objects"
    Given an object of 16 MiB between two indicators
    When "intake" sends it
    Then the receipt counts 0 filed, 2 unfiled and 1 rejected
    And the server's memory has stayed under 256 MiB

  Scenario: The limits on a sample and on the depth of an archive
    Given a server capped at 1024 MiB
    When a sample of 129 MiB is streamed
    Then the upload is rejected, naming "max-sample-size", and that is recorded
    Given a zip "fourth.zip" of "core.txt"
    And a zip "third.zip" of "fourth.zip"
    And a zip "second.zip" of "third.zip"
    And a zip "first.zip" of "second.zip"
    When "admin" uploads "first.zip"
    Then the members of "first.zip" are "second.zip"
    And the members of "second.zip" are "third.zip"
    And the members of "third.zip" are "fourth.zip"
    And the members of "fourth.zip" are ""
    And the analysis of "fourth.zip" has intake_notes "like deep|depth"
    And the server's memory has stayed under 256 MiB

  Scenario Outline: The limits on what an archive holds
    Given a server capped at 1024 MiB
    Then an archive of <members> members of <size> MiB is unpacked to <unpacked>, with a note naming "<limit>"
    And the server's memory has stayed under 512 MiB

    Examples:
      | members | size | unpacked | limit   |
      | 1001    | 0    | 1000     | members |
      | 5       | 120  | 4        | 512     |

  Scenario: The limits on a rule
    Given a server capped at 1024 MiB
    When "admin" writes a rule of 524289 bytes
    Then it is refused with 422, naming "512"
    When "admin" writes a rule of 524288 bytes
    And "admin" tests the rule on a fixture of 15 MiB
    Then the test finds "every indicator"
    When "admin" tests the rule on a fixture of 16 MiB
    Then it is refused with 413, naming "--max-fixture-size"
    And each of these tests by "admin" fails, naming its limit, while the server answers:
      | engine | limit           | body                                                                                 |
      | hy     | time            | (defn match [inv] (lfor a (range 999999) (len (lfor b (range 999999) :if False b)))) |
      | hy     | memory          | (defn match [inv] (lfor n (range 8) (* "x" (+ n 200000000))))                        |
      | prolog | stack, memory   | match(L) :- length(L, 100000000).                                                    |
    And the server's memory has stayed under 512 MiB
