Feature: Nothing acknowledged is lost
  The log and the blobs are the truth. The read models can be thrown away, and the server killed.

  @corpus
  Scenario: The walk-through of the API, and the same answers after a rebuild
    Given the public bundle "oasis/examples/threat-reports/apt1.json"
    And a server with its private Postgres
    And "admin" opens the investigation "APT1"
    When "admin" sends it into the investigation
    Then the receipt counts 76 filed, 0 unfiled and 0 rejected
    And "admin" sees 46 nodes and 30 relationship edges in the graph
    And the history of the investigation has a decision that filed each object
    Given "admin" notes every answer
    When the server is stopped
    And the read models are rebuilt
    And the server is started again
    Then every answer is the same

  Scenario: What people decided survives a rebuild, even while the server runs
    Given a server of its own
    And an analyst "ana" of tenant "default"
    And an add-on "sensor"
    And "ana" makes a token "script"
    And "ana" revokes the token "script"
    And "admin" opens the investigation "Deleted"
    And "admin" sends an indicator into the investigation
    And "admin" can delete the investigation
    And "admin" opens the investigation "Nightjar"
    And "admin" makes "ana" its member
    And "admin" files an address, a domain that resolves to it
    And "admin" can unfile it
    And "admin" files an indicator, a malware, their relationship
    And "admin" relinks it as "suggested"
    And "admin" notes every answer
    When the read models are rebuilt
    Then every answer is the same
    And "script" is refused with 401 on trying to ask who they are

  Scenario Outline: A kill in the middle of a large ingest
    Given a server with its private Postgres
    And a bundle of <count> indicators
    And "admin" sends it without waiting
    And "admin" follows the job
    And the job is part done
    When the server is killed
    And the server is started again
    And "admin" waits for the ingest to complete
    Then the receipt counts 0 filed, <count> unfiled and 0 rejected
    And the job was taken over within 15 seconds
    And each object has exactly one decision
    And "admin" finds <count> objects in the workspace

    Examples:
      | count |
      | 20000 |

    @soak
    Examples:
      | count  |
      | 100000 |
