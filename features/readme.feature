Feature: The README
  Its first commands run as they are written, and print what it shows.

  Scenario: From a feed and a log to an alert and a case
    Given an analyst "ana"
    And "ana" makes a token "script"
    When the README's walk is pasted into a shell, with the token "script"
    Then it prints what the README shows
    And "ana" finds "indicator, sighting, x-log-event" in the investigation that it names
    When I run `custody alerts --status closed --token $script --json`
    Then it has printed 0 JSON lines
    When I run `custody investigate cdn.bad.example --token $script`
    Then the command exits with 1, complaining "no open alert is of exactly cdn[.]bad[.]example"
    When I run `custody investigate nightjar --token $script`
    Then the command exits with 1, complaining "is neither an alert's id nor a value"
