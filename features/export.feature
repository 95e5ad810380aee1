Feature: An investigation's evidence is exported as standard STIX

  Background:
    Given an analyst "ana"
    And "ana" opens the investigation "Nightjar"

  @corpus
  Scenario: A public report comes out whole, valid and the same each time
    Given the public bundle "oasis/examples/threat-reports/apt1.json"
    And "ana" sends it into the investigation
    When "ana" tries to export the evidence
    Then the export holds everything as it was sent, under one grouping
    And the export withholds 0
    And a second export is the same, byte for byte
    And the export passes the OASIS schemas

  @corpus
  Scenario: An empty investigation gives a valid bundle
    When "ana" tries to export the evidence
    Then the export holds ""
    And the export passes the OASIS schemas

  @auditor @corpus
  Scenario: A green export shows nothing of what is amber
    Given evidence of mixed markings
    When "ana" exports the evidence up to "TLP:GREEN"
    Then the export holds "Nightjar, Green tool, Weekly, Open CERT, Terms"
    And the export withholds 1
    And the export's grouping is marked "green"
    And the export has no trace of "Amber malware, Amber source, uses"
    And the export passes the OASIS schemas

  @auditor
  Scenario: Without a ceiling nothing is withheld
    Given evidence of mixed markings
    When "ana" tries to export the evidence
    Then the export holds "Nightjar, Green tool, Amber malware, uses, Weekly, Open CERT, Amber source, Terms"
    And the export withholds 0
    And the export's grouping is marked "amber"

  Scenario Outline: A ceiling that is no level is refused, not ignored
    When "ana" exports the evidence up to "<ceiling>"
    Then it is refused with 422, naming "tlp"

    Examples:
      | ceiling |
      | purple  |
      |         |

  Scenario: Whoever may read an investigation may export it
    Given an admin "eve" of tenant "globex"
    Then "eve" is refused with 404 on trying to export the evidence
    And each role may do only this:
      | deed                | viewer | auditor | analyst | senior_analyst | admin |
      | export the evidence |        | x       |         | x              | x     |
