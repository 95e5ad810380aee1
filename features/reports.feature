Feature: Reports, from draft to publication

  Background:
    Given an analyst "ana"
    And a senior analyst "sam"
    And "ana" opens the investigation "Nightjar"
    And "ana" files an indicator, a malware, their relationship

  Scenario: A draft is tactical and amber unless asked otherwise
    When "ana" orders a report
    Then the job's result is the report's sections
    And the report reads:
      | title    | report_type | tlp   | status | sha256 | sections.evidence.withheld |
      | Nightjar | tactical    | amber | draft  | null   | 0                          |
    And every form of the report shows each filed object
    And the report's bundle holds its evidence, and one report about it
    And the report's page may run no script
    When "ana" orders a report of type " Executive" at "TLP:RED"
    Then the report reads:
      | report_type | tlp |
      | strategic   | red |
    And "ana" finds the reports "strategic, tactical"

  Scenario: What makes no sense is refused at once
    When "ana" orders a report of type "poetic" at "green"
    Then it is refused with 422, naming "report_type"
    When "ana" orders a report of type "tactical" at "mauve"
    Then it is refused with 422, naming "tlp"
    And "ana" finds the reports ""
    When "ana" orders a report
    And "ana" tries to read the report as a PDF
    Then it is refused with 422, naming "format"
    When "ana" edits the report with '{"title": " "}'
    Then it is refused with 422, naming "title"

  Scenario: An investigation without evidence still gives a report
    Given "ana" opens the investigation "Heron"
    When "ana" orders a report
    Then the report reads:
      | sections.evidence.items |
      | []                      |
    And the report's bundle holds its evidence, and one report about it

  Scenario: An edit changes the texts that it names, and never the evidence
    Given "ana" orders a report
    When "ana" edits the report with '{"title": "Night flight", "sections": {"judgements": "Probably espionage", "evidence": {"withheld": 9}}}'
    And "sam" edits the report with '{"recommendations": "Block it today"}'
    Then the report reads:
      | title        | sections.judgements | sections.recommendations | sections.evidence.withheld |
      | Night flight | Probably espionage  | Block it today           | 0                          |
    And every form of the report says "Night flight, Probably espionage, Block it today"

  Scenario: A draft does not follow its investigation
    Given "ana" orders a report
    And every form of the report is kept for comparison
    When "ana" tries to unfile it
    And "ana" sends a newer version of the report's malware
    And "ana" sends an indicator into the investigation
    And "ana" tries to rename the investigation
    Then every form of the report is as it was

  Scenario: Publishing freezes a report under a hash that its recipient can check
    Given "ana" orders a report
    And "ana" edits the report with '{"judgements": "Probably espionage"}'
    When "sam" tries to publish the report
    Then the answer is 200
    And the answer's status is "published"
    And the report's hash is that of its Markdown, and it names the sequence that it rests on
    And every form of the report says "Probably espionage"
    And the report's bundle holds its evidence, and one report about it
    And every form of the report is kept for comparison
    When "ana" edits the report with '{"judgements": "Certainly espionage"}'
    Then it is refused with 409, naming "published"
    And "sam" is refused with 409 on trying to publish the report
    And every form of the report is as it was

  Scenario: Of publishers and editors at once, one publishes, with every edit that was accepted
    Given "ana" orders a report
    When "sam" publishes the report 4 times while "ana" edits each of its texts
    Then the report's hash is that of its Markdown, and it names the sequence that it rests on

  @auditor
  Scenario: A green report shows nothing of an amber object
    Given "ana" adds an amber indicator, with a relationship, a grouping and a hypothesis that refer to it
    When "ana" orders a report of type "tactical" at "green"
    Then neither the job's result nor any form of the report tells of the amber indicator
    And every form of the report says that 1 object was withheld
    When "ana" orders a report of type "tactical" at "amber"
    Then every form of the report shows each filed object

  @corpus
  Scenario: The bundle is standard STIX: whole, cut down, published or empty
    Given "ana" opens the investigation "Osprey"
    And "ana" adds an amber indicator, with a relationship, a grouping and a hypothesis that refer to it
    When "ana" orders a report of type "operational" at "amber+strict"
    Then the report's bundle passes the OASIS schemas
    When "ana" orders a report of type "strategic" at "green"
    And "sam" tries to publish the report
    Then the report's bundle passes the OASIS schemas
    When "ana" opens the investigation "Heron"
    And "ana" orders a report
    Then the report's bundle passes the OASIS schemas

  Scenario: Reports are for those who may read the investigation, and go with it
    Given an analyst "bob"
    And "ana" orders a report
    Then "bob" finds the reports ""
    And "sam" finds the reports "tactical"
    When "ana" tries to delete the investigation
    Then "sam" finds the reports ""
    And "ana" is refused with 404 on trying to read the report
    And "sam" is refused with 404 on trying to publish the report
