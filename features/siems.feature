Feature: SIEMs
  A sweep also asks the team's OpenSearch clusters, and claims "not seen" only if each answered whole.

  Scenario: A SIEM that fails makes a sweep incomplete until it is removed
    Given a server that may call the feed server
    And an admin "ada"
    And a viewer "vic"
    And a cluster that is down
    When "ada" adds that cluster as the SIEM "Datacentre", for "logs-*"
    Then the SIEM is listed and in the history, without its password
    And every route of the SIEM refuses "vic" with 403
    And a sweep of the SIEM for "evil.example" is incomplete, because "503"
    And the cluster was sent the password
    When the SIEM is removed
    Then a sweep for "evil.example" asks no SIEM, and is complete

  Scenario: Settings that cannot work are refused
    Given an admin "ada"
    Then these settings of a SIEM are refused to "ada":
      | settings                                | naming     |
      | {"name": " "}                           | name       |
      | {"url": "siem.example:9200"}            | http://    |
      | {"url": "https://a:b@siem.example"}     | credential |
      | {"url": "https://siem.example/?pretty"} | query      |
      | {"index": "logs/_doc"}                  | index      |
      | {"index": ".."}                         | index      |
      | {"credential": {"header": "Key"}}       | credential |

  @soak
  Scenario: A sweep finds in OpenSearch what a value covers, and nothing that only looks like it
    Given a real OpenSearch, whose index "logs-2026" holds:
      """
      {"@timestamp": "2026-01-01T00:00:00Z", "message": "asked for www.evil.example"}
      {"@timestamp": "2026-01-02T00:00:00Z", "message": "asked for notevil.example"}
      {"@timestamp": "2026-01-03T00:00:00Z", "url": {"full": "https://EVIL.example/a"}}
      """
    And a server that may call the feed server
    And an admin "ada"
    When "ada" adds that cluster as the SIEM "Datacentre", for "logs-*"
    Then a sweep of the SIEM for "evil.example" is complete, with 2 records from "2026-01-01" to "2026-01-03"
    When "ada" adds that cluster as the SIEM "Mistyped", for "log-*"
    Then a sweep of the SIEM for "evil.example" is incomplete, because "no index fits log-*"
