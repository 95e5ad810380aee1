Feature: Disclosure
  A value that only objects above a ceiling hold is restricted at that ceiling.
  What leaves is every form of a new report, the export, and what TAXII gives to a key.

  Background:
    Given a senior analyst "sam"
    And "sam" opens the investigation "Nightjar"

  Rule: A restricted value does not leave

    @auditor
    Scenario: Typed in any spelling, or inside another value
      Given "sam" receives as evidence:
        | name | holds                                              | tlp   |
        | Gate | [url:value = 'https://amberhost.example/gate.php'] | amber |
        | Boss | [email-addr:value = 'boss@redmail.example']        | red   |
      And "sam" receives:
        | name    | holds                                   | tlp |
        | Unfiled | [domain-name:value = 'redhost.example'] | red |
      And "sam" suspects, citing nothing, "Calls hxxps://amberhost[.]example/gate.php for boss[@]redmail[.]example by open.example"
      And "sam" suspects, citing nothing, "Also http://REDHOST.example/a and eve@redhost.example and cdn.redhost[.]example"
      Then nothing that leaves at "green" shows "amberhost, redmail, redhost"
      When "sam" orders a report of type "tactical" at "green"
      And "sam" tries to publish the report
      Then every form of the report says "withheld, Calls, Also"
      And no form of the report shows "amberhost, redmail, redhost"
      And a report at "green" shows "open.example"
      And a report at "amber" shows "amberhost.example"
      And a report at "red" shows "boss@redmail.example, cdn.redhost.example"

    Scenario Outline: Materialized before its match <turn>
      Given "sam" receives:
        | name  | holds                              | tlp   |
        | Match | [domain-name:value = '<at first>'] | green |
      And "sam" builds from the seeds "redhost.example"
      And "sam" materializes the graph
      When "sam" receives:
        | name   | holds                                   | tlp | with                                 |
        | <name> | [domain-name:value = 'redhost.example'] | red | {"modified": "2024-02-01T00:00:00Z"} |
      Then nothing that leaves at "clear" shows "redhost"
      And nothing that leaves at "green" shows "redhost"
      When "sam" exports the evidence up to "green"
      Then the export withholds something

      Examples:
        | turn        | at first        | name  |
        | arrives red | other.example   | Late  |
        | turns red   | redhost.example | Match |

    Scenario: A seed stays restricted when its red match is unfiled
      Given "sam" receives:
        | name  | holds                                   | tlp |
        | Match | [domain-name:value = 'redhost.example'] | red |
      And "sam" builds from the seeds "redhost.example"
      When "sam" takes "Match" out of the graph
      Then nothing that leaves at "clear" shows "redhost"

    Scenario: A covering range or domain lifts nothing
      Given "sam" receives:
        | name    | holds                                        | tlp |
        | Address | [ipv4-addr:value = '198.51.100.77']          | red |
        | Range   | [ipv4-addr:value = '198.51.100.0/24']        |     |
        | Host    | [domain-name:value = 'redhost.open.example'] | red |
        | Parent  | [domain-name:value = 'open.example']         |     |
      When "sam" builds from the seeds "198.51.100.77, redhost.open.example"
      Then nothing that leaves at "green" shows "198.51.100.77, redhost"
      And a report at "green" shows "198.51.100.0/24, open.example"

    Scenario: A sample's result lifts nothing
      Given "sam" receives:
        | name    | holds                                                   | tlp |
        | Implant | [file:hashes.'SHA-256' = '{sha256 of a harmless text}'] | red |
      And a sample "note.txt" that says "a harmless text"
      When "sam" has "note.txt" analysed with "investigation_id={Nightjar}"
      Then nothing that leaves at "green" shows "{sha256 of a harmless text}"
      And a report at "red" shows "{sha256 of a harmless text}"

    Scenario: An object written by hand, or a mention in another's text, lifts nothing
      Given "sam" receives:
        | name  | holds                                   | tlp |
        | Match | [domain-name:value = 'redhost.example'] | red |
      When "sam" writes by hand into the investigation '{"type": "domain-name", "value": "redhost.example"}'
      And "sam" receives as evidence:
        | name   | type | with                                                     |
        | Dunlin | tool | {"description": "It calls redhost[.]example every hour"} |
      Then nothing that leaves at "green" shows "redhost"
      And the export and TAXII show at "green" "It calls [withheld] every hour"

    Scenario: An object written by hand lifts nothing when it is sent back
      Given "sam" writes by hand into the investigation '{"type": "indicator", "pattern": "[domain-name:value = \u0027redhost.example\u0027]"}'
      And "sam" ingests the indicator of "redhost.example" by hand
      When "sam" receives:
        | name  | holds                                   | tlp |
        | Match | [domain-name:value = 'redhost.example'] | red |
      Then nothing that leaves at "green" shows "redhost"

    Scenario: An object that holds a restricted value inside another is left out, and counted
      Given "sam" receives:
        | name  | holds                                   | tlp |
        | Match | [domain-name:value = 'redhost.example'] | red |
      When "sam" receives as evidence:
        | name | holds                                     |
        | Page | [url:value = 'https://redhost.example/a'] |
      Then nothing that leaves at "green" shows "redhost"
      And TAXII withholds 1 object from a key up to "green"
      When "sam" exports the evidence up to "green"
      Then the export withholds 1

    Scenario: A name is restricted as whole words, and only where its object is or was filed
      Given "sam" receives:
        | name   | type    | tlp |
        | Osprey | malware | red |
      And "sam" receives as evidence:
        | name     | type      | holds                        | tlp |
        | Dropper  | indicator | [file:name = 'stagetwo.dll'] | red |
        | Whimbrel | malware   |                              | red |
      And "sam" tries to unfile it
      And "sam" suspects, citing nothing, "Osprey and WHIMBREL load stagetwo.dll near Eyedroppers"
      Then nothing that leaves at "green" shows "whimbrel, stagetwo"
      And a report at "green" shows "Osprey, Eyedroppers"

  Rule: What is known openly is not restricted

    @auditor
    Scenario: An object from outside at or below the ceiling lifts the restriction
      Given "sam" receives:
        | name   | holds                                  | tlp   |
        | Secret | [domain-name:value = 'shared.example'] | red   |
        | Open   | [domain-name:value = 'shared.example'] | green |
      And "sam" suspects, citing nothing, "It calls shared.example"
      Then a report at "green" shows "shared.example"
      And nothing that leaves at "clear" shows "shared.example"

    Scenario: A public value stays, though a part of it would be a restricted one
      Given "sam" receives:
        | name   | holds                                                                                | tlp |
        | Secret | [email-addr:value = 'smith@firm.example' OR url:value = 'https://firm.example/gate'] | red |
      When "sam" receives as evidence:
        | name | holds                                                                                         | tlp   |
        | Open | [email-addr:value = 'john.smith@firm.example' OR url:value = 'https://firm.example/gate.php'] | green |
      Then a report at "green" shows "john.smith@firm.example, firm.example/gate.php"
      And the export and TAXII show at "green" "john.smith@firm.example"

    Scenario: An entry of the allowlist is never restricted, but what it only covers can be
      Given "sam" allows "cdn.example"
      And "sam" receives:
        | name | holds                                                         | tlp |
        | Both | [domain-name:value IN ('cdn.example', 'redhost.cdn.example')] | red |
      And "sam" suspects, citing nothing, "It calls redhost.cdn.example at cdn.example"
      Then nothing that leaves at "green" shows "redhost"
      And a report at "green" shows "at cdn.example"

    Scenario: Another tenant's red object restricts nothing
      Given an analyst "olga" of tenant "other"
      And "olga" receives:
        | name   | holds                                  | tlp |
        | Secret | [domain-name:value = 'shared.example'] | red |
      And "sam" suspects, citing nothing, "It calls shared.example"
      Then a report at "clear" shows "shared.example"

  Rule: Publishing checks again

    Background:
      Given "sam" receives as evidence:
        | name   | holds                                 | tlp   |
        | Beacon | [domain-name:value = 'later.example'] | green |
      And "sam" orders a report of type "tactical" at "green"

    @auditor
    Scenario: A draft whose item has turned red is not published
      When "sam" receives:
        | name   | holds                                 | tlp | with                                 |
        | Beacon | [domain-name:value = 'later.example'] | red | {"modified": "2024-02-01T00:00:00Z"} |
      And "sam" tries to publish the report
      Then it is refused with 409, naming "later.example"

    Scenario: Nor is one whose author, who is not filed, has turned red
      Given "sam" receives:
        | name | type     | tlp   | with                                                     |
        | Mole | identity | green | {"id": "identity--5b1f0e5e-6c1d-4c57-9d6a-2f4f1f0c7a11"} |
      And "sam" receives as evidence:
        | name   | type | with                                                                 |
        | Dunlin | tool | {"created_by_ref": "identity--5b1f0e5e-6c1d-4c57-9d6a-2f4f1f0c7a11"} |
      And "sam" orders a report of type "tactical" at "green"
      When "sam" receives:
        | name | type     | tlp | with                                                                                         |
        | Mole | identity | red | {"id": "identity--5b1f0e5e-6c1d-4c57-9d6a-2f4f1f0c7a11", "modified": "2024-02-01T00:00:00Z"} |
      And "sam" tries to publish the report
      Then it is refused with 409, naming "identity--5b1f0e5e"

    Scenario: An edit that types a restricted value is not published until it is mended
      Given "sam" receives:
        | name   | holds                                   | tlp |
        | Secret | [domain-name:value = 'redhost.example'] | red |
      When "sam" edits the report with '{"judgements": "It calls redhost[.]example"}'
      Then the report warns of "redhost"
      And no form of the report but its JSON shows "redhost"
      When "sam" tries to publish the report
      Then it is refused with 409, naming "redhost"
      When "sam" edits the report with '{"judgements": "It calls home"}'
      Then "sam" can publish the report

    @auditor
    Scenario: A published report stays frozen, and warns when something in it turns red
      Given "sam" can publish the report
      And the report reads:
        | disclosure_warnings |
        | []                  |
      When "sam" receives:
        | name   | holds                                 | tlp | with                                 |
        | Beacon | [domain-name:value = 'later.example'] | red | {"modified": "2024-02-01T00:00:00Z"} |
      Then the report warns of "later.example"
      And the report's hash is that of its Markdown, and it names the sequence that it rests on

  Rule: Markings are shown, and fail closed

    Scenario: A report and an export count the unmarked objects that they include
      When "sam" receives as evidence:
        | name   | type | tlp   |
        | Dunlin | tool |       |
        | Osprey | tool |       |
        | Heron  | tool | green |
        | Wren   | tool | red   |
      And "sam" orders a report of type "tactical" at "green"
      Then the report reads:
        | sections.evidence.unmarked | sections.evidence.withheld |
        | 2                          | 1                          |
      And the evidence shows the levels "null, null, green, red"
      When "sam" exports the evidence up to "green"
      Then the export withholds 1
      And the export includes 2 unmarked objects

    @auditor
    Scenario Outline: At an equal time of modification the highest level holds
      When "sam" receives as evidence:
        | name   | holds                                   | tlp      |
        | Beacon | [domain-name:value = 'redhost.example'] | <first>  |
        | Beacon | [domain-name:value = 'redhost.example'] | <second> |
      Then its level is "red"
      And nothing that leaves at "green" shows "redhost"

      Examples:
        | first | second |
        | red   |        |
        | green | red    |

    Scenario: A newer version may lower the level, with a warning
      When "sam" receives:
        | name   | type | tlp   | with                                 |
        | Dunlin | tool | red   |                                      |
        | Dunlin | tool | green | {"modified": "2024-02-01T00:00:00Z"} |
      Then the receipt warns "marking_lowered"
      And its level is "green"

    Scenario Outline: A marking of the wrong shape counts as red
      When "sam" receives:
        | name   | type | with      |
        | Dunlin | tool | <marking> |
      Then the receipt warns "invalid_marking"
      And its level is "red"

      Examples:
        | marking                                                                                            |
        | {"object_marking_refs": [["marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed"]]}            |
        | {"granular_markings": {"marking_ref": "marking-definition--5e57c739-391a-4eb3-b6be-7d15ca92d5ed"}} |

  Rule: It holds for any spelling, place and order

    # CUSTODY_TEST_SEED chooses the same values, spellings, places and order again.
    Scenario: Values planted at random leave at their level, and never below it
      When "sam" plants 24 values of random levels, in random spellings, places and orders of arrival
      Then at each ceiling, what leaves shows no planted value above it, and keeps the others
