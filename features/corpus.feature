Feature: Real STIX
  Bundles published by MITRE, OASIS, MISP, OpenCTI and others break the schema in many ways. None loses anything.

  Background:
    Given every public bundle
    And an analyst "ana"

  Scenario: In their own order, and sending them twice adds no version
    When "ana" sends each as it is, and nothing is rejected
    And "ana" sends each with other spacing, and nothing is rejected
    Then "ana" finds each distinct object among its versions, and no other version

  Scenario: Shuffled
    When "ana" sends each shuffled, and nothing is rejected
    Then "ana" finds each distinct object among its versions, and no other version
