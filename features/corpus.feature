@corpus
Feature: Real STIX
  Bundles published by MITRE, OASIS, MISP, OpenCTI and others break the schema in many ways. None loses anything.

  Background:
    Given every public bundle

  Scenario: In their own order, and sending them twice adds no version; ATT&CK's groups become scenarios once
    Given a server of its own
    And an analyst "ana" of tenant "default"
    When "ana" sends each as it is, and nothing is rejected
    And "admin" pulls intelligence, which makes some feeds
    Then over 100 scenarios come from intelligence, each of techniques in the catalogue's order
    And the emulation scenario "APT29" is offered
    And the feed of the scenario reads:
      | source_type | intrusion-set |
    When "ana" sends each with other spacing, and nothing is rejected
    Then "ana" finds each distinct object among its versions, and no other version
    And "admin" pulls intelligence, which makes 0 feeds

  @soak
  Scenario: Shuffled
    Given an analyst "ana"
    When "ana" sends each shuffled, and nothing is rejected
    Then "ana" finds each distinct object among its versions, and no other version
