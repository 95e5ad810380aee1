Feature: History
  Everything that happened is an event, with who did it. Auditors read it, filter it and follow it.

  @auditor
  Scenario: Every event records who really caused it
    Given an analyst "ana"
    And an add-on "sensor"
    And "ana" opens the investigation "Nightjar"
    When "sensor" sends an indicator into the investigation
    And "ana" tries to unfile it
    Then the history shows that the user "ana" caused one "investigation.created.v1"
    And the history shows that the key "sensor" caused one "ingest.decided.v1"
    And the history of the object is "ingest.decided.v1, evidence.unfiled.v1"

  @auditor
  Scenario: The sequence has no gaps, and no event holds a secret
    Given a server of its own
    And the built-in keys are "intake" and "red team"
    And an analyst "ana"
    And "ana" makes a token "script"
    And an add-on "sensor"
    And "sensor" sends an indicator
    And the password "typed-as-password" does not admit "typed-as-name"
    Then the whole history counts from 1 without gaps, read 3 at a time
    And neither the history nor the log holds a secret of "admin, ana, script, sensor, intake, red team"
    And the history never mentions "typed-as-"

  @auditor
  Scenario: An event is found by its stream and its time
    Given an admin "ada"
    When "ada" opens the investigation "Nightjar"
    Then "ada" finds the opening of the investigation by its stream, and by its time however written

  @auditor
  Scenario: The history is read backwards, under any filter
    Given a server of its own
    And an add-on "sensor"
    And an analyst "ana"
    And an auditor "gus" of tenant "globex"
    And "ana" opens the investigation "Nightjar"
    And "sensor" sends an indicator into the investigation
    And "ana" tries to unfile it
    Then "admin" reads the same events newest first as oldest first, 1, 2 or 1000 at a time
    And "gus" reads the same events newest first as oldest first, 1, 2 or 1000 at a time

  Scenario: Bad parameters are named
    When "admin" tries to read the history before event 0
    Then it is refused with 422, naming "before"
    When "admin" tries to read 1001 events at once
    Then it is refused with 422, naming "limit"
    When "admin" tries to read the history since teatime
    Then it is refused with 422, naming "since"

  @auditor
  Scenario: The default tenant sees the installation, and any other only itself
    Given an auditor "aud"
    And an analyst "gus" of tenant "globex"
    When "gus" opens the investigation "Secret"
    Then the history of the investigation is "investigation.created.v1"
    But "aud" sees the events of their own tenant alone

  @auditor
  Scenario: The export is safe to open in a spreadsheet
    Given an admin "ada"
    And an add-on "=1+1"
    And "=1+1" sends an indicator
    And "ada" opens the investigation "@SUM(A1:A9), and more"
    Then the history that "ada" exports has a row for each event, and no cell that a spreadsheet would run

  @auditor
  Scenario: The history is followed live, within the tenant, and resumes
    Given an admin "ada"
    And an analyst "gus" of tenant "globex"
    And "ada" follows the history
    When "gus" opens the investigation "Secret"
    And "ada" opens the investigation "Nightjar"
    Then the next investigation that they hear of is "Nightjar"
    When "ada" opens the investigation "Heron"
    And "ada" follows the history again, from where they left
    Then the next investigation that they hear of is "Heron"
