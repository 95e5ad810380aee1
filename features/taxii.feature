Feature: TAXII 2.1
  Other tools poll the workspace and the investigations, and add to them. A poller misses nothing, and a key gets nothing above its TLP.

  Background:
    Given an analyst "ana"
    And "ana" makes a token "script"
    And a TAXII key "partner"

  Rule: Clients find their way in

    Scenario: Discovery leads to the workspace, with or without the final slash
      Given "ana" shares "one"
      Then "partner" gets from discovery to every read of "one", with and without the final slash

    Scenario: A key or a token is sent as the bearer or as the password
      Then TAXII admits "partner" by "Bearer, bearer, Basic, basic"
      And TAXII admits "script" by "Bearer, bearer, Basic, basic"

    Scenario: Refusals are TAXII errors
      Given an add-on "feed"
      Then TAXII answers so:
        | caller  | request                                                    | status | naming         |
        | nobody  | GET collections/                                           | 401    | key            |
        | feed    | GET collections/                                           | 401    | key            |
        | partner | GET collections/other/                                     | 404    | collection     |
        | partner | GET nothing/                                               | 404    | route          |
        | partner | PUT collections/workspace/objects/x/                       | 405    | GET            |
        | script  | DELETE collections/workspace/objects/x/                    | 403    | deleted        |
        | partner | DELETE collections/other/objects/x/                        | 404    | collection     |
        | partner | GET collections/workspace/objects/?limit=0                 | 400    | limit          |
        | partner | GET collections/workspace/objects/?next=x                  | 400    | next           |
        | partner | GET collections/workspace/objects/?added_after=soon        | 400    | added_after    |
        | partner | GET collections/workspace/objects/?match[version]=newest   | 400    | match[version] |
        | partner | GET collections/workspace/objects/?match[id]=a&match[id]=b | 400    | once           |
        | partner | POST collections/workspace/objects/                        | 403    | ingest         |
        | script  | POST collections/workspace/objects/                        | 400    | body           |
      And TAXII answers so:
        | caller  | request                                                                          | status | naming     |
        | partner | GET collections/workspace/objects/?added_after=2020-01-01&added_after=2021-01-01 | 400    | once       |
        | partner | GET collections/workspace/objects/?match[version]=all,first                      | 400    | beside all |
      And a client of TAXII 2.0 is told that "partner" cannot be answered so

    Scenario: A user has the investigations that they may read, and a key the workspace alone
      Given an analyst "bob"
      And a senior analyst "eve" of tenant "other"
      And "ana" opens the investigation "Nightjar"
      And "ana" shares "ours"
      Then the collections of "script" are "Workspace, Nightjar"
      And the collections of "bob" are "Workspace"
      And the collections of "partner" are "Workspace"
      And the investigation's collection is refused to "partner" with 404, "eve" with 404 and "bob" with 403
      And "eve" polls ""

  Rule: A poller misses nothing

    Scenario: Pages follow the order of arrival, and a poll goes on where the last one ended
      Given "partner" polls ""
      When "ana" shares "a, b, c, d, e"
      Then "partner" polls "a, b, c, d, e"
      When "ana" shares "b, f, a@2025"
      Then "partner" polls "f, a@2025"
      And "partner" polls ""

    Scenario: An older version that comes late is no news, but content that is current again is
      Given "ana" shares "a@2025, b#first, b#second"
      And "partner" polls "a@2025, b#second"
      When "ana" shares "a@2020, b#first"
      Then "partner" polls "b#first"

    @auditor
    Scenario: Objects are added when their marking arrives
      Given "ana" shares "a:late, b:late, c:late, d:secret, e, f:late:secret"
      And "partner" polls "e"
      When "ana" shares "g, late=green, h:late, secret=red, i"
      Then "partner" polls "g, late, a, b, c, h, secret, i"
      When "ana" shares "late=green#again"
      Then "partner" polls "late#again"

    Scenario: An investigation has an object from its filing, and follows it from there
      Given "ana" shares "old, host, later:late"
      And "ana" opens the investigation "Nightjar"
      And "ana" adds "a, b, c" to the investigation's collection
      And "script" polls "a, b, c" from the investigation
      When "ana" picks "later, old" as evidence
      Then "script" polls "later, old" from the investigation
      When "ana" shares "host@2025, a@2025, late=green"
      Then "script" polls "a@2025, later" from the investigation
      When "ana" drops "a" from the evidence
      And "ana" shares "a@2026"
      Then "script" polls "" from the investigation
      When "ana" picks "a" as evidence
      Then "script" polls "a@2026" from the investigation
      And "script" finds "a, a@2025, a@2026" in the investigation with "match[version]=all&match[id]={a}"

    Scenario: A page keeps to its limit among the versions that one filing added
      Given "ana" shares "b, a@2020, a@2021, a@2022, a@2023, a@2024, c"
      And "ana" opens the investigation "Nightjar"
      When "ana" picks "b, a, c" as evidence
      Then "script" finds "b, a@2020, a@2021, a@2022, a@2023, a@2024, c" in the investigation with "match[version]=all"
      And "script" finds "a@2020, a@2021, a@2022, a@2023, a@2024, c" in the investigation with "match[version]=all&match[id]={a},{c}"

    Scenario: A poller that keeps milliseconds settles
      When "ana" shares "a, b, c, d, e"
      And "ana" opens the investigation "Later"
      Then "partner", who keeps milliseconds, gets "a, b, c, d, e" and then nothing
      When "ana" shares "f, a@2025"
      And "ana" opens the investigation "Later still"
      Then "partner", who keeps milliseconds, gets "f, a@2025" and then nothing

    Scenario: What a correlation files is added one by one
      Given "ana" shares "a, b, c, d, e"
      When "ana" builds from the seeds "beacon.example"
      Then "script" polls 5 objects from the investigation

    Scenario: Pollers keep up with concurrent ingests and late markings
      Then while 4 senders ingest, pollers by next and by added_after get each object that "partner" may have once, and no other

  Rule: Filters choose objects and versions

    Scenario: By id, type, version and version of STIX
      Given "ana" shares "a@2022, a@2024, a@2023, b, legacy, address, late=green"
      Then "partner" finds these:
        | with                                        | objects                           |
        |                                             | a@2024, b, legacy, address, late  |
        | match[id]={b},{a},indicator--none           | a@2024, b                         |
        | match[type]=ipv4-addr,Marking-Definition    | address, late                     |
        | match[type]=indicator&match[id]={address}   |                                   |
        | match[type]=indicator&match[version]=all    | a@2022, a@2024, a@2023, b, legacy |
        | match[id]={a}&match[version]=first          | a@2022                            |
        | match[id]={a}&match[version]=first,last     | a@2022, a@2024                    |
        | match[version]=2023-01-01T01:00:00%2B01:00  | a@2023                            |
        | match[spec_version]=2.0                     | legacy                            |
        | match[spec_version]=2.1&next=&limit=9999999 | a@2024, b, address, late          |
      And "partner" is told that "a" has the versions "2022, 2024, 2023"

  Rule: A key gets nothing above its TLP

    Scenario: No route shows what the list hides
      Given a TAXII key "trusted" up to amber
      And "ana" shares "plain, g:green, a:amber, r:red, u:unknown, raised:green, raised@2025:red, lowered:red, lowered@2025:green"
      Then "partner" finds "plain, g, lowered@2025" with "match[version]=all"
      And "trusted" finds "plain, g, a, lowered@2025" with "match[version]=first"
      And "script" finds "plain, g, a, r, u, raised@2025, lowered@2025" with ""
      And for "partner", "a, r, u, raised" might never have arrived
      And "partner" is told that "lowered" has the versions "2025"

    @auditor
    Scenario: What Custody produced is amber, whatever it says of itself
      Given a TAXII key "trusted" up to amber
      And a senior analyst "sam"
      And "ana" builds from the seeds "fresh.example"
      When "sam" materializes the graph
      Then "partner" polls ""
      And "trusted" is offered 1 of the type "domain-name"

    Scenario: A sample's indicators without evidence of malice are left out
      Given a TAXII key "trusted" up to red
      And a feeder "lab"
      When "lab" has "notes.txt" analysed
      Then "script" is offered 1 of the type "indicator"
      And "trusted" is offered 1 of the type "malware"
      But "trusted" is offered 0 of the type "indicator"
      And "partner" polls ""

  Rule: Adding is an ingest

    Scenario: The status counts add up, and only the sending key reads them
      Given a key "sender" with the scopes "taxii, ingest"
      When "sender" adds "a, broken, b" to the workspace's collection
      Then the status is complete with 2 successes and 1 failure, as "sender" reads again and the receipt says
      And "partner" cannot read that status
      And "partner" polls "a, b"

    Scenario: What is not decided yet is pending
      Given a server started with "--workers=0"
      When "admin" adds "a, b" to the workspace's collection
      Then the status is pending for 2 objects
