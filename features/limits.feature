Feature: Limits
  Past a limit the answer is quick, names the limit, and stores nothing but the refusal.

  Scenario: Hostile bodies are refused quickly, and memory stays flat
    Given a server of its own
    And the built-in keys are "intake" and "red team"
    # The first start hashes a password, and that peak of memory would hide a smaller one.
    And the server is restarted

    Given a bundle of 100000 indicators
    And it is saved cut short
    When "intake" sends it, while the server is watched
    Then it is refused with 400
    And the refusal says where the body went wrong
    And that took under 10 seconds and under 16 MiB

    Given an indicator nested 10000000 deep
    When "intake" sends it, while the server is watched
    Then it is refused with 400, naming "64"
    And that took under 10 seconds and under 16 MiB

    Given a gzip bomb of 4096 MiB of spaces
    When "intake" sends it, while the server is watched
    Then it is refused with 413, naming "256"
    And that took under 10 seconds and under 16 MiB

    Given a gzip bomb of 4096 MiB of one string
    When "intake" sends it, while the server is watched
    Then it is refused with 413, naming "256"
    And that took under 10 seconds and under 64 MiB

    When "intake" streams 257 MiB, while the server is watched
    Then it is refused with 413, naming "256"
    And that took under 20 seconds and under 64 MiB

    Given an array of 1000001 empty entries
    When "intake" sends it, while the server is watched
    Then it is refused with 413, naming "1000000 objects"
    And that took under 10 seconds and under 16 MiB

    And nothing is stored but 6 refusals

  Scenario: A JSON request holds up to 1 MiB
    When "admin" opens an investigation with a description of 1 MiB
    Then it is refused with 413, naming "--max-json-size"

  Scenario: JSON nests up to 64 deep
    Given an analyst "ana"
    When "ana" opens an investigation with a request nested 64 deep
    Then the answer is 201
    When "ana" opens an investigation with a request nested 65 deep
    Then it is refused with 422, naming "64"
    Given an indicator nested 64 deep
    When "ana" sends it
    Then the receipt counts 0 filed, 1 unfiled and 0 rejected
    Given an indicator nested 65 deep
    When "ana" sends it
    Then it is refused with 400, naming "64"

  Scenario: An object over 16 MiB is rejected alone
    Given an analyst "ana"
    And an object of 16 MiB between two indicators
    When "ana" sends it
    Then the receipt counts 0 filed, 2 unfiled and 1 rejected
    And the receipt gives a cause for rejecting entry 1

  Scenario: Each limit is a setting
    Given a server started with "--max-json-size 4096 --max-json-depth 8 --max-ingest-size 64KiB --max-ingest-objects 3 --max-object-size 2KiB --max-export-memory 1KiB"
    When "admin" opens an investigation with a description of 4 KiB
    Then it is refused with 413, naming "--max-json-size"
    When "admin" opens an investigation with a request nested 9 deep
    Then it is refused with 422, naming "--max-json-depth"
    Given an object of 64 KiB between two indicators
    When "admin" sends it
    Then it is refused with 413, naming "--max-ingest-size"
    Given a bundle of 4 indicators
    When "admin" sends it
    Then it is refused with 413, naming "3 objects"
    Given an object of 2 KiB between two indicators
    When "admin" sends it
    Then the receipt counts 0 filed, 2 unfiled and 1 rejected
    Given "admin" opens the investigation "Large"
    And it holds 1 objects of 1 KiB
    When "admin" exports the evidence up to "red"
    Then it is refused with 422, naming "--max-export-memory"

  Scenario: A record holds notes that are too long to be read at once
    Given a server of its own
    And "admin" opens the investigation "Wordy"
    And it holds 9 notes of 40000 characters
    Then the record holds all 9 notes, whole
    And the record with "?notes=6" holds the newest 6 notes, whole
    And the record with "?notes=50" holds the newest 9 notes, whole
