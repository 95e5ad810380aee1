Feature: From a seed to a published report
  An analyst starts from one value, and ends with a report that a senior analyst publishes.

  @corpus
  Scenario Outline: Starting from <seed>
    Given an analyst "ana"
    And a senior analyst "sam"
    And the public bundle "<bundle>"
    And "ana" sends it
    When "ana" builds from the seeds "<seed>"
    Then the graph shows the <type> "<match>" as inferred
    And the graph shows the <neighbour type> "<neighbour>" as suggested
    And an edge "<relation>" leads from "<match>" to "<neighbour>"
    When "ana" expands "<neighbour>"
    Then the graph has grown by what the job says, with a result for each new node
    When "ana" suspects that "<hypothesis>"
    Then gap detection tells "ana" that this hypothesis lacks evidence
    When "ana" has a tactical report drafted
    Then the draft speaks of "<neighbour>" and of the hypothesis
    But "ana" may not publish the draft
    When "sam" publishes the draft
    Then the published report carries its hash and its place in the log

    Examples:
      | bundle                                        | seed           | type          | match             | relation  | neighbour type | neighbour      | hypothesis                       |
      | oasis/examples/threat-reports/apt1.json       | HugeSoft[.]org | indicator     | FQDN hugesoft.org | indicates | threat-actor   | Ugly Gorilla   | The domain is used for phishing  |
      | attack-enterprise/enterprise-18.1-subset.json | APT29          | intrusion-set | APT29             | uses      | malware        | Cobalt Strike  | APT29 exfiltrates over its C2    |

  @corpus
  Scenario: Starting from a domain in a public list of indicators
    Given an analyst "ana"
    And a senior analyst "sam"
    And the public bundle "amnesty/pegasus.stix2"
    And "ana" sends it
    When "ana" builds from the first domain that it names
    Then the graph shows the malware "Pegasus" as suggested
    When "ana" expands "Pegasus"
    Then the graph has grown by what the job says, with a result for each new node
    And the job added 500 nodes and 500 edges
    When "ana" suspects that "A journalist's phone was targeted"
    Then gap detection tells "ana" that this hypothesis lacks evidence
    When "ana" has a tactical report drafted
    Then the draft speaks of "Pegasus" and of the hypothesis
    When "sam" publishes the draft
    Then the published report carries its hash and its place in the log
