Feature: The six ingest rules
  A tool stamps its output with an investigation. Custody checks the stamp, files the object or
  leaves it unfiled, and strips what the tool may not claim. A bad stamp never rejects an object.

  Background:
    Given an analyst "ana"
    And "ana" opens the investigation "Nightjar"
    And an add-on "sensor"

  @auditor
  Scenario: Rule 1: an object without a stamp is simply ingested
    When "sensor" sends an indicator
    Then it is ingested unfiled
    And the receipt has no warning
    And it reads back as sent
    And nothing is logged about it

  @auditor
  Scenario Outline: Rule 2: an object stamped with an investigation of its tenant is filed
    Given an indicator stamped with the investigation, origin "<origin>", link type "<link type>"
    When "sensor" sends it
    Then it is filed as "<link type>", with origin "<origin>"
    And the receipt has no warning
    And it reads back as sent

    Examples:
      | origin   | link type |
      | sandbox  | confirmed |
      | sensor   | inferred  |
      | redteam  | suggested |
      | platform | confirmed |
      | external | inferred  |

  @auditor
  Scenario: Rule 2: an unknown investigation is stripped
    Given an indicator stamped with an investigation that never was, origin "sensor"
    When "sensor" sends it
    Then it is ingested unfiled
    And it reads back without its investigation
    And the receipt warns "unknown_investigation"
    And a warning names the object and the investigation

  @auditor
  Scenario: Rule 2: a deleted investigation is unknown
    Given an indicator stamped with the investigation, origin "sensor"
    And "ana" can delete the investigation
    When "sensor" sends it
    Then it is ingested unfiled
    And it reads back without its investigation
    And the receipt warns "unknown_investigation"

  @auditor
  Scenario: Rule 2: an add-on cannot file into another tenant's investigation, or learn that it exists
    Given an analyst "gus" of tenant "globex"
    And "gus" opens the investigation "Secret"
    And an auditor "aud"
    And an indicator stamped with the investigation, origin "sensor"
    When "sensor" sends it
    Then it is ingested unfiled
    And it reads back without its investigation
    And "gus" sees 0 nodes and 0 edges in the graph
    And the receipt warns "unknown_investigation"
    And a warning names both tenants
    And the history that "admin" sees of it names tenant "globex"
    But the history that "aud" sees of it does not name tenant "globex"
    And the receipt does not name tenant "globex"

  @auditor
  Scenario Outline: Rule 2: an id that is not a lower-case UUID v4 is stripped
    Given an indicator stamped with <id>, origin "sensor"
    When "sensor" sends it
    Then it is ingested unfiled
    And it reads back without its investigation
    And the receipt warns "invalid_investigation_id"
    And a warning names the object and the investigation

    Examples:
      | id                                                   |
      | the investigation in capitals                        |
      | investigation "INV-2024-17"                          |
      | investigation "3b0c5f0e-9d1a-11ee-8c90-0242ac120002" |
      | investigation 17                                     |

  @auditor
  Scenario: Rule 2: a closed investigation still receives objects
    Given "ana" moves the investigation to "closed"
    And an indicator stamped with the investigation, origin "sensor"
    When "sensor" sends it
    Then it is filed as "inferred"

  @auditor
  Scenario: Rule 2: a user who may not update the investigation can only suggest
    Given an analyst "bob"
    And an indicator stamped with the investigation, origin "external", link type "confirmed"
    When "bob" sends it
    Then it is filed as "suggested"
    And it reads back as sent

  @auditor
  Scenario: Rule 2: a grouping files nothing but itself
    Given a grouping stamped with the investigation, origin "sandbox", and its unstamped indicator
    When "sensor" sends it
    Then the receipt counts 1 filed, 1 unfiled and 0 rejected
    And it is filed as "inferred"

  @auditor
  Scenario Outline: Rule 3: an unknown origin is kept for audit, and never filed
    Given an indicator stamped with the investigation, origin "<origin>"
    When "sensor" sends it into the investigation
    Then it is ingested unfiled
    And it reads back as sent
    And the receipt warns "unknown_origin"
    And a warning also names the origin "<origin>"

    Examples:
      | origin   |
      | honeypot |
      | Sensor   |

  @auditor
  Scenario: Rule 3: a stamp without an origin has an unknown one
    Given an indicator stamped with the investigation
    When "sensor" sends it
    Then it is ingested unfiled
    And it reads back as sent
    And the receipt warns "unknown_origin"

  @auditor
  Scenario: Rule 3: a known origin without an investigation is filed where the sender says
    Given an indicator stamped with origin "sandbox"
    When "sensor" sends it into the investigation
    Then it is filed as "confirmed", with origin "sandbox"
    And it reads back as sent

  @auditor
  Scenario: Rule 4: a missing link type is inferred
    Given an indicator stamped with the investigation, origin "sensor"
    When "sensor" sends it
    Then it is filed as "inferred"
    And it reads back as sent
    And the receipt has no warning

  @auditor
  Scenario: Rule 4: a link type outside the list is only a suggestion
    Given an indicator stamped with the investigation, origin "sensor", link type "certain"
    When "sensor" sends it
    Then it is filed as "suggested"
    And it reads back as sent
    And the receipt warns "invalid_link_type"

  @auditor
  Scenario: Rule 5: an AI's confidence is clamped to 60
    Given a key "extractor" for the producer "ai"
    And an indicator stamped with the investigation, origin "platform", confidence 61
    When "extractor" sends it
    Then it reads back with confidence 60, which the evidence shows
    And the receipt warns "confidence_clamped"
    And a notice names the object and the investigation

  @auditor
  Scenario Outline: Rule 5: a confidence that its producer may claim is kept
    Given a key "engine" for the producer "<producer>"
    And an indicator stamped with the investigation, origin "platform", confidence <confidence>
    When "engine" sends it
    Then it reads back with confidence <confidence>, which the evidence shows
    And the receipt has no warning

    Examples:
      | producer | confidence |
      | ai       | 60         |
      | platform | 0          |
      | platform | 100        |

  @auditor
  Scenario Outline: Rule 5: a confidence that is no integer from 0 to 100 is stripped
    Given a key "engine" for the producer "<producer>"
    And an indicator stamped with the investigation, origin "platform", confidence <confidence>
    When "engine" sends it
    Then it is filed as "inferred"
    And it reads back without its confidence
    And the receipt warns "invalid_confidence"

    Examples:
      | producer | confidence |
      | platform | 101        |
      | platform | 50.5       |
      | platform | "high"     |
      | ai       | -1         |

  @auditor
  Scenario Outline: Rule 6: an add-on's confidence is stripped, whatever origin it claims
    Given an indicator stamped with the investigation, origin "<origin>", link type "confirmed", confidence 95
    When "<sender>" sends it
    Then it is filed as "confirmed"
    And it reads back without its confidence
    And the receipt warns "confidence_stripped"
    And a warning also names the origin "<origin>" and the confidence 95

    Examples:
      | sender | origin   |
      | sensor | sensor   |
      | sensor | platform |
      | ana    | platform |

  @auditor
  Scenario: The rules are independent
    Given an indicator stamped with an investigation that never was, origin "honeypot", confidence 80
    When "sensor" sends it
    Then it is ingested unfiled
    And it reads back without its investigation and confidence
    And the receipt warns "unknown_investigation, unknown_origin, confidence_stripped"
    And its decision records the claimed origin "honeypot", and that its investigation and confidence were stripped

  @auditor
  Scenario: A tool can check its stamps against the published schema
    Given an indicator stamped with the investigation, origin "sensor", link type "confirmed"
    Then the published schema accepts it
    Given an indicator stamped with the investigation
    Then the published schema refuses it
    Given an indicator stamped with investigation "INV-17", origin "sensor"
    Then the published schema refuses it
