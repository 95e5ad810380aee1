Feature: The workspace
  A tenant's objects, with every version, found by value or by word, each with its sharing level.

  Background:
    Given an analyst "ana"

  Scenario: The newest modified, as an instant, is current, and every content stays readable
    When "ana" sends these versions of one object, in turn:
      | name   | modified                  |
      | newest | 2024-03-01T12:00:00.5Z    |
      | second | 2024-03-01T12:00:00Z      |
      | oldest | 2024-03-01T13:00:00+02:00 |
      | second | 2024-03-01T12:00:00Z      |
    Then its current version is "newest"
    And its versions are "oldest, second, newest", each saying that "ana" sent it, and when

  Scenario Outline: On a tie, or without a modified, the later arrival is current
    When "ana" sends these versions of one object, in turn:
      | name    | modified |
      | earlier | <first>  |
      | later   | <second> |
    Then its current version is "later"
    And it has 2 versions

    Examples:
      | first                    | second               |
      | 2024-03-01T12:00:00.000Z | 2024-03-01T12:00:00Z |
      |                          |                      |

  Scenario: A value is found wherever it stands, however it is typed
    Given the workspace holds:
      | object   | as            | value                                                                |
      | address  | ipv4-addr     | 192.0.2.7                                                            |
      | sighted  | 2.0 ipv4-addr | 192.0.2.7                                                            |
      | equality | pattern       | [ipv4-addr:value = '192.0.2.7']                                      |
      | set      | pattern       | [ipv4-addr:value IN ('192.0.2.7', '192.0.2.8')]                      |
      | negation | pattern       | [ipv4-addr:value != '192.0.2.7']                                     |
      | yara     | yara          | [ipv4-addr:value = '192.0.2.7']                                      |
      | domain   | domain-name   | Bad.example                                                          |
      | url      | url           | https://bad.example/Pay                                              |
      | mail     | email-addr    | eve@bad.example                                                      |
      | file     | file md5      | 0123456789abcdef0123456789abcdef                                     |
      | hash     | pattern       | [file:hashes.'MD5' = '0123456789ABCDEF0123456789ABCDEF']             |
      | both     | pattern       | [url:value = 'http://a.example/it\\'s'] AND [url:value = 'http://b'] |
    Then these searches find:
      | by    | for                                | objects                         |
      | value | 192.0.2.7                          | address, sighted, equality, set |
      | value | ␣192[.]0[.]2[.]8␣                  | set                             |
      | value | 192.0.2                            |                                 |
      | value | BAD[.]example                      | domain                          |
      | value | hxxps://Bad[.]example/Pay          | url                             |
      | value | https://bad.example/pay            |                                 |
      | value | eve@bad.example                    | mail                            |
      | value | ␣0123456789ABCDEF0123456789abcdef␣ | file, hash                      |
      | value | http://a.example/it's              | both                            |

  Scenario: Objects are found by type and by whole words
    Given the workspace holds:
      | object  | as        | value                              |
      | loader  | malware   | Nightjar: A loader seen in Tromsø  |
      | wiper   | malware   | Nightjars: Wipes 100% of the disks |
      | address | ipv4-addr | 192.0.2.7                          |
    Then these searches find:
      | by    | for             | objects                |
      | type  | malware         | loader, wiper          |
      | q     | nightjar        | loader                 |
      | q     | TROMSØ loader   | loader                 |
      | q     | night           |                        |
      | q     | ' OR 1=1; --    |                        |
      | filed | false           | loader, wiper, address |
      | filed | true            |                        |

  Scenario: A pattern that does not parse is kept, with a warning
    Given an indicator with the stix pattern "[ipv4-addr:value = "
    When "ana" sends it
    Then the receipt warns "invalid_pattern"
    And it reads back as sent

  Scenario: Patterns of other types are kept unparsed
    Given an indicator with the yara pattern "rule any { condition: true }"
    When "ana" sends it
    Then the receipt has no warning
    And it reads back as sent

  Scenario: An object shows only the investigations that its reader may read
    Given "ana" opens the investigation "Nightjar"
    And a viewer "vic"
    When "ana" sends an indicator into the investigation
    Then "ana" sees it linked to 1 investigation
    But "vic" sees it linked to 0 investigations

  @auditor
  Scenario: The well-known markings need no definition
    Then objects with these markings have these levels:
      | marked by | marking                              | level        |
      | id        | 613f2e26-407d-48c7-9eca-b8e91df99dc9 | clear        |
      | id        | 94868c89-83c2-464b-929b-a1a8aa3c8487 | clear        |
      | id        | 34098fce-860f-48ae-8e50-ebd3cc5e41da | green        |
      | id        | bab4a63c-aed9-4cf5-a766-dfca5abac2bb | green        |
      | id        | f88d31f6-486f-44da-b317-01333bde0b82 | amber        |
      | id        | 55d920b0-5e8b-4f79-9ee9-91f868d9b421 | amber        |
      | id        | 939a9414-2ddd-4d32-a0cd-375ea402b003 | amber+strict |
      | id        | 5e57c739-391a-4eb3-b6be-7d15ca92d5ed | red          |
      | id        | e828b379-4e03-4974-9ac4-e53a884c97c1 | red          |

  @auditor
  Scenario: The level is the highest that any marking names
    Then objects with these markings have these levels:
      | marked by          | marking                                                                    | level        |
      | nothing            |                                                                            | null         |
      | statement          | Copyright Example Ltd                                                      | null         |
      | TLP 1.0 definition | white                                                                      | clear        |
      | TLP 2.0 definition | amber+strict                                                               | amber+strict |
      | OpenCTI definition | TLP:GREEN                                                                  | green        |
      | MISP label         | tlp:white, tlp:amber                                                       | amber        |
      | id                 | f88d31f6-486f-44da-b317-01333bde0b82, 34098fce-860f-48ae-8e50-ebd3cc5e41da | amber        |
      | granular id        | 34098fce-860f-48ae-8e50-ebd3cc5e41da, f88d31f6-486f-44da-b317-01333bde0b82 | amber        |

  @auditor
  Scenario: A marking counts as red until its definition arrives
    Given an indicator marked with a definition that has not arrived
    When "ana" sends it
    Then its level is "red"
    When that definition arrives, naming "green"
    Then its level is "green"

  @auditor
  Scenario Outline: Only a dated version can lower a level
    When "ana" sends these versions of one object, in turn:
      | name    | modified | label     |
      | earlier | <first>  | tlp:amber |
      | later   | <second> | tlp:green |
    Then its level is "<level>"

    Examples:
      | first                | second               | level |
      | 2024-03-01T00:00:00Z | 2024-03-02T00:00:00Z | green |
      |                      |                      | amber |
