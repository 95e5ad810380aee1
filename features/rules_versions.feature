Feature: A rule can be rolled back, retired, and tried before it is saved

  Background:
    Given a senior analyst "sam"
    And an analyst "ana"
    And an add-on "sensor"

  Scenario: Every version stays, and an earlier one can be put back to work
    Given "sam" has an active rule that witnesses every ingest
    And "ana" writes the yaml rule "Beacons" that looks for "old.example"
    And "sam" edits the rule to look for "new.example"
    And "sam" promotes the rule
    And "ana" edits the rule with '{"body": "conditions: ["}'
    Then the rule's versions are:
      | version | by  | holds         |
      | 3       | ana | conditions: [ |
      | 2       | sam | new.example   |
      | 1       | ana | old.example   |
    When "sam" promotes version 1 of the rule
    And "sensor" ingests "after", with indicators of "old.example, new.example"
    Then the rule reads '{"status": "active", "version": 3, "active_version": 1}'
    And the rule "Beacons" has these hits:
      | ingest | version | objects |
      | after  | 1       | 1       |
    When "sam" promotes version 1 of the rule
    Then it is refused with 409, naming "active already"
    When "sam" edits the rule to look for "newest.example"
    And "sam" promotes version 3 of the rule
    Then it is refused with 422, naming "diagnostics"
    When "sam" promotes version 5 of the rule
    Then it is refused with 422, naming "from 1 to 4"

  Scenario: A disabled rule judges nothing, and keeps its hits
    Given "sam" has an active rule that witnesses every ingest
    And "sam" writes the yaml rule "Beacons" that looks for "beacon.example"
    And "sam" is refused with 409 on trying to disable the rule
    And "sam" promotes the rule
    And "sensor" ingests "before", with indicators of "beacon.example"
    And the rule "Beacons" soon has 1 hit
    And "ana" is refused with 403 on trying to disable the rule
    When "sam" tries to disable the rule
    And "sensor" ingests "during", with indicators of "beacon.example, other.example"
    Then the rule reads '{"status": "disabled", "active_version": null, "hit_count": 1}'
    And "ana" lists the rules "Beacons" with "status=disabled"
    And "ana" lists the rules "" with "status=draft"
    When "sam" promotes the rule
    And "sensor" ingests "after", with indicators of "other.example, beacon.example"
    Then the rule "Beacons" has these hits:
      | ingest | version | objects |
      | after  | 1       | 2       |
      | before | 1       | 1       |
    And the rule reads '{"status": "active", "hit_count": 2}'

  Scenario: Rules are found by words, severity and technique
    Given "ana" writes a rule with '{"name": "Shell über alles", "severity": "high", "tags": ["attack.t1059.004"]}'
    And "ana" writes a rule with '{"name": "Survey", "description": "100% noise", "tags": ["T1082"]}'
    Then "ana" lists the rules "Shell über alles" with "q=%C3%9CBER"
    And "ana" lists the rules "Survey" with "q=%25"
    And "ana" lists the rules "Shell über alles" with "severity=High"
    And "ana" lists the rules "Shell über alles" with "technique=t1059"
    And "ana" lists the rules "" with "technique=T1059.001"
    When "ana" asks for the rules with "technique=shell"
    Then it is refused with 422, naming "technique"

  Scenario: What is typed is what is tested and checked, and nothing is saved
    Given "ana" writes the yaml rule "Beacons" that looks for "saved.example"
    Then unsaved yaml that looks for "typed.example" matches "typed.example" for "ana"
    And unsaved hy that looks for "typed.example" matches "typed.example" for "ana"
    And unsaved yaml that looks for "typed.example" misses "saved.example" for "ana"
    When "ana" checks the hy text "(defn match [inv] True)"
    Then the answer's diagnostics is "[]"
    When "ana" checks the hy text "(broken"
    Then the answer's diagnostics.0.line is "1"
    When "ana" checks the cobol text "STOP RUN."
    Then it is refused with 422, naming "engine"
    And the rule reads '{"version": 1, "engine": "yaml"}'
    And the rule's history is "rule.created.v1"
