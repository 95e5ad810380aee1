Feature: Investigations, their evidence and their graph

  Background:
    Given an analyst "ana"
    And "ana" opens the investigation "Nightjar"

  Scenario: A new investigation is open and empty
    Then the answer is 201
    And the answer has id, title, description, status, members, created_at, updated_at
    And it has a random UUID, and "ana" owns it
    And the investigation's status is "open"
    And "ana" sees 0 nodes and 0 edges in the graph

  Scenario: An edit changes only what it names, and any move of status is allowed
    When "ana" moves the investigation to "closed"
    And "ana" moves the investigation to "review"
    And "ana" tries to rename the investigation
    Then the investigation's title is "Renamed"
    And the investigation's status is "review"
    And the investigation's description is "What happened?"
    When "ana" moves the investigation to "abandoned"
    Then it is refused with 422, naming "status"

  Scenario: The list shows what the caller may read, newest first
    Given "ana" opens the investigation "Heron"
    And "ana" moves the investigation to "in_progress"
    And an analyst "bob"
    And "bob" opens the investigation "Osprey"
    And an auditor "aud"
    Then "ana" lists the investigations "Heron, Nightjar"
    And "aud" lists the investigations "Osprey, Heron, Nightjar"
    And "aud" lists the investigations "Nightjar" with "page=2&page_size=2"
    And "aud" lists the investigations "Heron" with "status=in_progress"
    And "aud" lists the investigations "Osprey" with "q=osprey"

  Scenario: A member works on it, but only the owner deletes it or chooses members
    Given an analyst "bob"
    When "ana" makes "bob" its member
    Then "bob" lists the investigations "Nightjar"
    And "bob" can rename the investigation
    But "bob" is refused with 403 on trying to delete the investigation
    When "bob" makes "" its members
    Then it is refused with 403
    When "ana" makes "" its members
    Then "bob" is refused with 403 on trying to read the investigation

  Scenario: A member must be of the same tenant
    Given an analyst "gus" of tenant "globex"
    When "ana" makes "gus" its member
    Then it is refused with 422, naming "members"

  Scenario: A write on a stale version is refused
    Given "ana" notes which version of the investigation they read
    Then "ana" can rename that version
    But "ana" is refused with 412 on trying to rename that version
    And "ana" is refused with 412 on trying to delete that version

  Scenario: Deleting leaves the objects and the history
    Given "ana" sends an indicator into the investigation
    When "ana" tries to delete the investigation
    Then the answer is 204
    And "ana" is refused with 404 on trying to read the investigation
    And "ana" is refused with 404 on trying to read the graph
    And "ana" is refused with 404 on trying to delete the investigation
    And "ana" lists the investigations ""
    But it reads back as sent
    And "ana" sees it linked to 0 investigations
    And the history of the investigation is "investigation.created.v1, ingest.requested.v1, ingest.decided.v1, investigation.deleted.v1"

  Scenario: An analyst files a workspace object, in as many investigations as it concerns
    Given "ana" sends an indicator into the investigation
    And "ana" opens the investigation "Heron"
    When "ana" tries to file it
    Then the evidence shows it as "confirmed"
    And "ana" sees it linked to 2 investigations

  Scenario: Only what is in the workspace can be filed
    Given an indicator
    Then "ana" is refused with 404 on trying to file it
    And "ana" is refused with 404 on trying to unfile it

  Scenario: An analyst's promotion outlasts later ingests
    Given an add-on "sensor"
    And an indicator stamped with the investigation, origin "sensor", link type "suggested"
    And "sensor" sends it
    When "ana" relinks it as "confirmed"
    And it is saved with other spacing
    And "sensor" sends it again
    Then the evidence shows it as "confirmed"

  Scenario: An analyst's unfiling outlasts later ingests
    Given an add-on "sensor"
    And an indicator stamped with the investigation, origin "sensor"
    And "sensor" sends it
    When "ana" tries to unfile it
    Then the answer is 204
    When it is saved with other spacing
    And "sensor" sends it again
    Then it is ingested unfiled
    And the receipt warns "unfiled_by_analyst"
    And the evidence has 0 items

  Scenario: Evidence is counted, filtered, and in the investigation's campaigns as they stand now
    Given "ana" files an indicator, a malware, an address
    And "ana" relinks it as "suggested"
    When "ana" links the investigation to the campaign "campaign--6f1d0c1e-5b0a-4c57-9a53-0d5c6a1f2b3c"
    Then the investigation's evidence_count is "3"
    And the investigation names 1 indicator and 2 observables
    And the evidence has 1 item with "type=malware"
    And the evidence has 2 items with "link_type=confirmed"
    And the evidence shows it in the campaign "campaign--6f1d0c1e-5b0a-4c57-9a53-0d5c6a1f2b3c"

  Scenario: Long lists are cut, and say how much there is
    Given a bundle of 1001 indicators
    When "ana" sends it into the investigation
    Then the investigation names 1000 indicators and 0 observables
    And the investigation's evidence_count is "1001"
    And a graph limited to 10 nodes says that it is truncated

  Scenario: A relationship is not drawn until both of its ends have arrived
    When "ana" files their relationship, an indicator
    Then "ana" sees 1 node and 0 relationship edges in the graph
    When "ana" files a malware
    Then "ana" sees 2 nodes and 1 edge in the graph
    And the edge is that relationship, from the indicator to the malware
    And the graph has a malware labelled "Nightjar", from "external"

  Scenario: References are edges, but authorship is not
    When "ana" files an indicator, its author, an address, a domain that resolves to it
    Then "ana" sees 4 nodes and 1 edge in the graph
    And the graph has an ipv4-addr labelled "192.0.2.7", from "external"
