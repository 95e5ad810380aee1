Feature: The correlation engine
  It links what a seed matches, keeps watching, and never overrules an analyst or an ingest rule.

  Background:
    Given an analyst "ana"

  Rule: A build links matches and their neighbours

    Background:
      Given these objects have arrived:
        | name    | type           | holds                                                    | points to |
        | Beacon  | indicator      | [domain-name:value = 'bad.example']                      | Loader    |
        | Twin    | indicator      | [domain-name:value IN ('bad.example', 'other.example')]  |           |
        | Cousin  | indicator      | [domain-name:value = 'other.example']                    |           |
        | Range   | indicator      | [ipv4-addr:value = '192.0.2.0/24']                       |           |
        | Link    | indicator      | [url:value = 'https://bad.example/Pay']                  |           |
        | Mail    | indicator      | [email-addr:value = 'eve@bad.example']                   |           |
        | Dropper | indicator      | [file:hashes.MD5 = '0123456789abcdef0123456789abcdef']   |           |
        | Loader  | malware        |                                                          | Shell     |
        | Shell   | attack-pattern | T1059                                                    |           |
        | Hole    | vulnerability  | CVE-2024-0001                                            |           |

    Scenario Outline: A seed is read by its type, or else by its form
      When "ana" builds from the <type> seed "<seed>"
      Then the graph's nodes are "<nodes>"

      Examples: A domain covers the URLs and mail addresses at it, and a URL only itself
        | type      | seed                             | nodes                                               |
        | Domain    | BAD[.]example                    | bad.example, Beacon, Twin, Loader, Link             |
        | ip        | 192[.]0[.]2[.]7                  | 192.0.2.7, Range                                    |
        | url       | hxxps://Bad[.]example/Pay        | https://bad.example/Pay, Link, Beacon, Twin, Loader |
        | url       | https://bad.example/pay          | https://bad.example/pay, Beacon, Twin, Loader       |
        | auto      | Eve@bad.example                  | eve@bad.example, Mail, Beacon, Twin, Loader         |
        | checksum  | 0123456789ABCDEF0123456789ABCDEF | 0123456789abcdef0123456789abcdef, Dropper           |
        | cve       | cve-2024-0001                    | Hole                                                |
        | technique | t1059                            | Shell, Loader                                       |
        | name      | LOADER                           | Loader, Beacon, Shell                               |
        | name      | Nobody                           | Nobody                                              |

    Scenario: A match is inferred and a neighbour suggested, both by the platform and with a confidence
      When "ana" builds from the seeds "bad.example, BAD.example"
      Then the graph shows the indicator "Beacon" as inferred
      And the graph shows the malware "Loader" as suggested
      And an edge "related-to" leads from "bad.example" to "Beacon"
      And an edge "indicates" leads from "Beacon" to "Loader"
      And the investigation was opened by one event

    Scenario: Expanding follows relationships and shared values, until there is nothing new
      Given "ana" builds from the seeds "bad.example"
      When "ana" expands "Loader"
      Then the job added 1 nodes and 1 edges
      When "ana" expands "Twin"
      Then the graph has grown by what the job says, with a result for each new node
      And the graph shows the indicator "Cousin" as inferred
      When "ana" expands "Twin"
      Then the job added 0 nodes and 0 edges
      When "ana" expands "bad.example"
      Then the job added 0 nodes and 0 edges

    Scenario: What an analyst took out stays out
      Given "ana" builds from the seeds "bad.example"
      And "ana" takes "Loader" out of the graph
      When "ana" expands "Beacon"
      Then the job added 0 nodes and 0 edges

    @corpus
    Scenario: Materializing writes seeds and edges once, and leaves the graph's picture as it was
      Given a senior analyst "sam"
      And "ana" builds from the seeds "bad.example, Nobody, CVE-2020-9999, T1082, 2001:db8::1, 0123456789abcdef0123456789abcdef"
      When "sam" materializes the graph
      Then the workspace has gained 11 objects, one of them the grouping, and the graph only that grouping
      And what was written is standard STIX
      When "sam" materializes the graph
      Then the workspace has gained nothing, and the grouping is the same

    Scenario: Another investigation's materialized grouping is no neighbour
      Given a senior analyst "sam"
      And "sam" builds from the seeds "fresh.example"
      And "sam" materializes the graph
      When "ana" builds from the seeds "fresh.example"
      Then the graph's nodes are "fresh.example"

  Rule: It keeps watching

    Scenario: A seed that an analyst took out matches nothing more
      Given "ana" builds from the seeds "bad.example, good.example"
      And "ana" takes "bad.example" out of the graph
      When these objects have arrived:
        | name   | type      | holds                               |
        | Beacon | indicator | [domain-name:value = 'bad.example'] |
      Then the graph's nodes are "good.example"

    Scenario: A producer's own link is left as it is
      Given "ana" builds from the seeds "bad.example"
      When an indicator of "bad.example" arrives, stamped as suggested
      Then the match stays suggested, and is joined to the seed

    Scenario: A seed is materialized no more public than its match
      Given a senior analyst "sam"
      And an amber indicator of "secret.example" has arrived
      And "ana" builds from the seeds "secret.example"
      When "sam" materializes the graph
      Then nothing in the green export mentions "secret.example"

    Scenario: A later match is linked by the time its receipt is given
      Given "ana" builds from the seeds "bad.example, 192.0.2.7, Loader"
      When these objects have arrived:
        | name   | type      | holds                               | origin |
        | Beacon | indicator | [domain-name:value = 'bad.example'] | sensor |
        | Range  | indicator | [ipv4-addr:value = '192.0.2.0/24']  |        |
        | Other  | indicator | [ipv4-addr:value = '192.0.3.0/24']  |        |
        | Loader | malware   |                                     |        |
      Then the graph's nodes are "bad.example, 192.0.2.7, Beacon, Range, Loader"
      And the node "Beacon" keeps its origin "sensor"

    Scenario: What an ingest rule left unfiled is not linked
      Given "ana" builds from the seeds "bad.example"
      When these objects have arrived:
        | name     | type      | holds                               | origin | investigation                        |
        | Stranger | indicator | [domain-name:value = 'bad.example'] | rumour |                                      |
        | Lost     | indicator | [domain-name:value = 'bad.example'] | sensor | 11111111-1111-4111-8111-111111111111 |
      Then the graph's nodes are "bad.example"
      When "ana" builds from the seeds "bad.example"
      Then the graph's nodes are "bad.example, Lost"

    Scenario: A closed investigation is not watched
      Given "ana" builds from the seeds "bad.example"
      And "ana" moves the investigation to "closed"
      When these objects have arrived:
        | name   | type      | holds                               |
        | Beacon | indicator | [domain-name:value = 'bad.example'] |
      Then the graph's nodes are "bad.example"

    Scenario: Another tenant's objects are never linked
      Given an analyst "gil" of tenant "globex"
      And "gil" builds from the seeds "bad.example"
      When these objects have arrived:
        | name   | type      | holds                               |
        | Beacon | indicator | [domain-name:value = 'bad.example'] |
      Then the graph's nodes are "bad.example"

  Rule: Bad seeds are refused by name

    Scenario Outline: <case>
      When "ana" asks for a build with '<body>'
      Then it is refused with 422, naming "<naming>"

      Examples:
        | case           | body                                               | naming        |
        | No seeds       | {"seeds": []}                                      | seeds         |
        | An empty value | {"seeds": [{"value": "a"}, {"value": " "}]}        | seeds.1.value |
        | The wrong form | {"seeds": [{"type": "ip", "value": "999.1.1.1"}]}  | seeds.0.value |
