Feature: Gap detection says what the evidence lacks

  Background:
    Given an analyst "ana"
    And "ana" opens the investigation "Nightjar"

  Scenario: An empty investigation has no gaps
    When "ana" tries to detect gaps
    Then the answer is 202
    And the gaps are ""

  Scenario: A claim is a gap until the evidence that it needs is filed
    Given "ana" suspects, citing nothing, "The implant beacons to a C&C server"
    When "ana" tries to detect gaps
    Then the gaps are "no-evidence, c2-without-network"
    And the gap "c2-without-network" belongs to that suspicion, and says "The implant beacons"
    When "ana" files an indicator
    And "ana" tries to detect gaps
    Then the gaps are "no-evidence, isolated-nodes"
    And the gap "isolated-nodes" belongs to no hypothesis, and points at the indicator

  Scenario: Each stage is announced with what it found
    Given "ana" files an indicator
    When "ana" tries to detect gaps
    Then the detection reports the stages "corroboration, attribution, temporal, coverage"
    When "ana" follows the job
    Then the stream ends with one "done", saying success
    And its progress rose in steps, and never fell

  Scenario: Whoever may read an investigation may ask for its gaps
    Given a viewer "vic"
    And "ana" makes "vic" its member
    Then "vic" can detect gaps
    And each role may do only this:
      | deed        | viewer | auditor | analyst | senior_analyst | admin |
      | detect gaps |        | x       |         | x              | x     |

  Scenario: Another tenant's investigation, and a deleted one, are not found
    Given an admin "eve" of tenant "globex"
    Then "eve" is refused with 404 on trying to detect gaps
    When "ana" tries to delete the investigation
    Then "ana" is refused with 404 on trying to detect gaps
