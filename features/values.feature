Feature: Values
  An address, domain, URL, mail address or hash is found in any spelling, and a look-up says whether it is live.

  Background:
    Given a senior analyst "sam"

  Rule: A value has one form, which decides its kind

    Scenario: Every spelling gives the same value, and input that is no value spoils nothing
      Then "sam" looks these up:
        | input                             | kind   | value                            |
        | Pay.EXAMPLE.                      | domain | pay.example                      |
        | müller-shop.example               | domain | xn--mller-shop-9db.example       |
        | pay[.]example                     | domain | pay.example                      |
        | pay(.)example                     | domain | pay.example                      |
        | pay[dot]example                   | domain | pay.example                      |
        | two words                         | null   | null                             |
        | 192[.]0[.]2[.]7                   | ip     | 192.0.2.7                        |
        | ::ffff:192.0.2.7                  | ip     | 192.0.2.7                        |
        | 2001:0DB8:0:0:0:0:0:1             | ip     | 2001:db8::1                      |
        | 192.0.2.0/24                      | ip     | 192.0.2.0/24                     |
        | 999.1.1.1                         | null   | null                             |
        | HTTP://Pay.Example                | url    | http://pay.example/              |
        | https://pay.example:443/Login#top | url    | https://pay.example/Login        |
        | https://pay.example:8443/a?b=c    | url    | https://pay.example:8443/a?b=c   |
        | hxxps[://]pay[.]example/Login     | url    | https://pay.example/Login        |
        | eve[@]Pay[.]example               | email  | eve@pay.example                  |
        | eve[at]pay[.]example              | email  | eve@pay.example                  |
        | 0123456789ABCDEF0123456789ABCDEF  | hash   | 0123456789abcdef0123456789abcdef |

    Scenario: The form decides the kind, whatever type or property holds it
      Then "sam" sends these indicators, and looks them up:
        | holds                                        | input                  | kind   | standing   |
        | [hostname:value = 'c2.host.example']         | c2.host.example        | domain | exact live |
        | [app:cert.sha256 = '{sha256 of a cert}']     | {sha256 of a cert}     | hash   | exact live |
        | [domain-name:value = '198.51.100.77']        | 198.51.100.77          | ip     | exact live |
        | [url:value = 'bare.example']                 | bare.example           | domain | exact live |
        | [url:value = 'http://pay.example']           | http://pay.example/    | url    | exact live |
        | [url:value = 'https://drop.example:443/a']   | https://drop.example/a | url    | exact live |
        | [hostname:value = 'xn--mller-kva.example']   | müller.example         | domain | exact live |
        | [domain-name:value = 'Defanged[.]example']   | defanged.example       | domain | exact live |
        | [ipv6-addr:value = '2001:0db8:0:0:0:0:0:0a'] | 2001:db8::a            | ip     | exact live |
      And they read back as sent

    Scenario: A file's name is searchable, and is no live domain
      When "sam" receives:
        | name    | holds                       |
        | Invoice | [file:name = 'invoice.zip'] |
      Then "sam" looks these up:
        | input                   | live  |
        | invoice.zip             | false |
        | https://invoice.zip/pay | false |
      And "sam" lists these objects:
        | query             | objects |
        | value=invoice.zip | Invoice |

    Scenario: Values are picked out of prose, but file names and versions are not
      Then "sam" finds these values in text:
        | text                                                         | values                                   |
        | It calls c2.example, then (192.0.2.7).                       | c2.example, 192.0.2.7                    |
        | Fetch hxxp://drop[.]example/A.bin, or write to eve@x.example | http://drop.example/A.bin, eve@x.example |
        | Twice: c2.example and C2[.]EXAMPLE                           | c2.example                               |
        | Run setup.py and open report.zip                             |                                          |
        | The host report[.]zip answered                               | report.zip                               |
        | Call os.getcwd and user.firstname                            |                                          |
        | Upgrade to version 1.1.0.14, v2.3.4.5 or 1.2.3.4.5           |                                          |

    Scenario: A value covers what lies under it
      Then "sam" sends these indicators, and looks them up:
        | holds                                      | input                       | standing    | live  |
        | [ipv4-addr:value ISSUBSET '192.0.2.0/24']  | 192.0.2.5                   | covers live | true  |
        | [ipv4-addr:value = '198.51.100.0/25']      | 198.51.100.200              | unknown     | false |
        | [ipv6-addr:value = '2001:db8:1::/48']      | 2001:db8:1::5               | covers live | true  |
        | [ipv4-addr:value = '203.0.113.9']          | http://203.0.113.9:81/a     | covers live | true  |
        | [domain-name:value = 'a.example']          | deep.under.a.example        | covers live | true  |
        | [domain-name:value = 'b.example']          | https://www.b.example/x     | covers live | true  |
        | [domain-name:value = 'c.example']          | eve@c.example               | covers live | true  |
        | [domain-name:value = 'd.example']          | bad.example                 | unknown     | false |
        | [url:value = 'https://e.example/page']     | https://e.example/page?id=1 | covers live | true  |
        | [url:value = 'https://f.example/page?a=1'] | https://f.example/page?a=2  | unknown     | false |
        | [url:value = 'https://g.example/page']     | https://g.example/other     | unknown     | false |
        | [url:value = 'https://h.example/Page']     | https://h.example/page      | unknown     | false |
        | [url:value = 'https://i.example/page']     | i.example                   | related     | false |
        | [domain-name:value = 'sub.j.example']      | j.example                   | related     | false |

    Scenario: Another tenant's range covers nothing
      Given an analyst "olga" of tenant "other"
      And "olga" receives:
        | name  | holds                              |
        | Range | [ipv4-addr:value = '192.0.2.0/24'] |
      Then "sam" looks these up:
        | input     | live  | indicators.0 |
        | 192.0.2.5 | false | null         |
      When "sam" builds from the seeds "192.0.2.5"
      Then the graph's nodes are "192.0.2.5"
      And the evidence has 0 items
      And "sam" materializes the graph

    Scenario Outline: A rule's predicate goes by the form too
      Given an indicator with the stix pattern "<pattern>"
      And "sam" writes a yaml rule whose body is 'conditions: {all_of: ["<predicate>"]}'
      When "sam" tests the rule on it
      Then the test finds "Beacon"

      Examples:
        | pattern                               | predicate                   |
        | [hostname:value = 'c2.host.example']  | has_domain(c2.host.example) |
        | [domain-name:value = '198.51.100.77'] | has_ip(198.51.100.77)       |

    Scenario: A type in capitals is read as the clean one
      Given the body '{"type": "Bundle", "objects": [{"type": "Indicator", "id": "indicator--0b6f1a52-7c55-4d0e-9a44-5f2f0c1d7e11", "pattern": "[url:value = 'http://caps.example/']", "pattern_type": "stix"}]}'
      When "sam" sends it
      Then "sam" looks these up:
        | input                | live | objects |
        | http://caps.example/ | true | 1       |

  Rule: Only what is live is acted on

    Scenario: A value is actionable if it satisfies the pattern alone
      Then "sam" sends these indicators, and looks them up:
        | holds                                                                                             | input         | standing   | live  |
        | [domain-name:value IN ('a.example', 'b.example')]                                                 | b.example     | exact live | true  |
        | [domain-name:value = 'c.example' OR domain-name:value = 'd.example']                              | d.example     | exact live | true  |
        | [domain-name:value = 'e.example'] OR [url:value = 'http://f.example/']                            | e.example     | exact live | true  |
        | [network-traffic:dst_ref.type = 'ipv4-addr' AND network-traffic:dst_ref.value = '198.51.100.9']   | 198.51.100.9  | exact live | true  |
        | [network-traffic:dst_ref.value = '198.51.100.10' AND network-traffic:dst_port = 443]              | 198.51.100.10 | exact live | true  |
        | [file:hashes.MD5 = '{md5 of one}' AND file:hashes.'SHA-256' = '{sha256 of one}']                  | {md5 of one}  | exact live | true  |
        | [email-message:from_ref.value = 'eve@g.example' AND email-message:subject = 'Invoice']            | eve@g.example | searchable | false |
        | [network-traffic:src_ref.value = '192.0.2.1' AND network-traffic:dst_ref.value = '198.51.100.11'] | 192.0.2.1     | searchable | false |
        | [domain-name:value = 'h.example'] FOLLOWEDBY [domain-name:value = 'i.example']                    | h.example     | searchable | false |

    Scenario: A look-up says why a value is not live
      Then "sam" sends these indicators, and looks them up:
        | holds                                    | with                                    | input        | standing            | live  |
        | [domain-name:value = 'a.example']        | {"revoked": true}                       | a.example    | exact revoked       | false |
        | [domain-name:value = 'b.example']        | {"indicator_types": ["benign"]}         | b.example    | exact benign        | false |
        | [domain-name:value = 'c.example']        | {"valid_until": "2024-06-01T00:00:00Z"} | c.example    | exact expired       | false |
        | [domain-name:value = 'd.example']        | {"valid_until": "2999-01-01T00:00:00Z"} | d.example    | exact live          | true  |
        | [domain-name:value = 'e.example']        | {"valid_from": "2999-01-01T00:00:00Z"}  | e.example    | exact not_yet_valid | false |
        | [ipv4-addr:value = '10.1.2.3']           |                                         | 10.1.2.3     | exact reserved      | false |
        | [ipv4-addr:value = '100.64.0.1']         |                                         | 100.64.0.1   | exact reserved      | false |
        | [ipv4-addr:value = '127.0.0.1']          |                                         | 127.0.0.1    | exact reserved      | false |
        | [ipv4-addr:value = '224.0.0.251']        |                                         | 224.0.0.251  | exact reserved      | false |
        | [ipv6-addr:value = 'fe80::1']            |                                         | fe80::1      | exact reserved      | false |
        | [ipv4-addr:value = '202.0.0.0/7']        |                                         | 203.0.113.1  | covers reserved     | false |
        | [ipv6-addr:value = '2000::/15']          |                                         | 2001:db8::1  | covers reserved     | false |
        | [domain-name:value = 'co.uk']            |                                         | co.uk        | exact reserved      | false |
        | [file:hashes.MD5 = '{md5 of }']          |                                         | {md5 of }    | exact reserved      | false |
        | [file:hashes.'SHA-256' = '{sha256 of }'] |                                         | {sha256 of } | exact reserved      | false |
        | [ipv4-addr:value = '192.0.2.1']          |                                         | 192.0.2.1    | exact live          | true  |
      And "sam" lists these objects:
        | query                     | objects                    |
        | live=true                 | Of d.example, Of 192.0.2.1 |
        | live=false&value=10.1.2.3 | Of 10.1.2.3                |

    Scenario: Revocation is final
      When "sam" receives:
        | name   | holds                             | with                                                  |
        | Beacon | [domain-name:value = 'a.example'] |                                                       |
        | Beacon | [domain-name:value = 'a.example'] | {"modified": "2024-02-01T00:00:00Z", "revoked": true} |
        | Beacon | [domain-name:value = 'a.example'] | {"modified": "2024-03-01T00:00:00Z"}                  |
      Then the receipt warns "after_revocation"
      And "sam" looks these up:
        | input     | live  | indicators           |
        | a.example | false | Beacon exact revoked |

    Scenario: The hash of a sample that nothing condemns is unproven until an analyst ingests it
      Given a sample "note.txt" that says "a harmless text"
      When "sam" has "note.txt" analysed
      Then "sam" soon finds that "{sha256 of a harmless text}" is unproven
      When "sam" ingests the indicator of "{sha256 of a harmless text}" by hand
      Then "sam" soon finds that "{sha256 of a harmless text}" is live

    Scenario: The hash of a sample that was found malicious is live
      Given a stand-in for VirusTotal that takes the key "key-of-the-stand-in"
      And a sample "known.txt" that says "a known text"
      And 41 of VirusTotal's 70 engines called "known.txt" malicious on 2024-05-01
      And a sample server started with "VIRUSTOTAL_API_KEY=key-of-the-stand-in --virustotal-url {VirusTotal}"
      When "admin" has "known.txt" analysed
      Then "admin" soon finds that "{sha256 of a known text}" is live

    Scenario: A report advises blocking what is live, by its real kind
      Given "sam" opens the investigation "Nightjar"
      And "sam" allows "partner.example"
      And "sam" receives as evidence:
        | name    | holds                                                                                           |
        | Misled  | [domain-name:value = '198.51.100.77']                                                           |
        | Flow    | [network-traffic:dst_ref.type = 'ipv4-addr' AND network-traffic:dst_ref.value = '198.51.100.9'] |
        | Private | [ipv4-addr:value = '10.1.2.3']                                                                  |
        | Partner | [domain-name:value = 'partner.example']                                                         |
      When "sam" orders a report
      Then the report advises blocking "198.51.100.77, 198.51.100.9, firewall" but not "10.1.2.3, partner.example, resolver"

  Rule: The allowlist outlasts every feed

    Scenario: An entry excuses what it covers, until it is removed
      Given "sam" allows "CDN[.]example, 192.0.2.0/28"
      When "sam" receives:
        | name  | holds                                      |
        | Host  | [domain-name:value = 'img.cdn.example']    |
        | Page  | [url:value = 'https://cdn.example/u/evil'] |
        | Range | [ipv4-addr:value = '192.0.2.0/24']         |
      Then "sam" looks these up:
        | input           | live  | allowed | indicators           |
        | img.cdn.example | false | true    | Host exact allowed   |
        | 192.0.2.5       | false | true    | Range covers allowed |
        | 192.0.2.99      | true  | false   | Range covers live    |
      And "sam" looks these up:
        | input                      | live | indicators      |
        | https://cdn.example/u/evil | true | Page exact live |
      And the allowlist that "sam" reads is "cdn.example, 192.0.2.0/28"
      When "sam" tries to remove the allowlist entry
      Then the answer is 204
      And the allowlist that "sam" reads is ""
      And "sam" looks these up:
        | input           | live | allowed | indicators      |
        | img.cdn.example | true | false   | Host exact live |
      And "sam" is refused with 404 on trying to remove the allowlist entry

    Scenario: An entry lapses by itself
      Given "sam" receives:
        | name | holds                               |
        | Host | [domain-name:value = 'cdn.example'] |
      When "sam" allows "cdn.example" for 3 seconds
      Then "sam" soon finds that "cdn.example" is allowed
      And "sam" soon finds that "cdn.example" is live

    Scenario: A MISP warninglist is imported, less what is no value
      When "sam" imports a warninglist of type "hostname" with "cdn.example, .static.example, co.uk"
      Then the answer's count is "2"
      And the answer's skipped is "1"
      When "sam" imports a warninglist of type "cidr" with "192.0.2.0/28"
      And "sam" imports a warninglist of type "string" with "198.51.100.1, two words"
      Then "sam" looks these up:
        | input              | allowed |
        | www.cdn.example    | true    |
        | img.static.example | true    |
        | 192.0.2.3          | true    |
        | 198.51.100.1       | true    |
        | 198.51.100.2       | false   |
        | example.co.uk      | false   |
      When "sam" imports a warninglist of type "regex" with ".*"
      Then it is refused with 422, naming "type"

    Scenario: The allowlist is for those who manage intelligence, in their own tenant
      Given an analyst "ana"
      And a senior analyst "olga" of tenant "other"
      When "sam" allows "cdn.example, two words"
      Then it is refused with 422, naming "values.1"
      When "ana" allows "cdn.example"
      Then it is refused with 403
      When "sam" allows "cdn.example"
      And "sam" receives:
        | name | holds                               |
        | Host | [domain-name:value = 'cdn.example'] |
      Then the allowlist that "ana" reads is "cdn.example"
      And "ana" is refused with 403 on trying to remove the allowlist entry
      And the allowlist that "olga" reads is ""
      And "olga" is refused with 404 on trying to remove the allowlist entry
      And "olga" looks these up:
        | input       | allowed | objects | indicators |
        | cdn.example | false   | 0       |            |

  Rule: Looking up

    Scenario: A look-up lists twenty indicators, live ones first, counts every object, and records nothing
      Given "sam" receives 21 revoked indicators of "a.example"
      And "sam" receives:
        | name   | type        | holds                             | tlp   | with                                 |
        | Beacon | indicator   | [domain-name:value = 'a.example'] | amber |                                      |
        | Beacon | indicator   | [domain-name:value = 'a.example'] | amber | {"modified": "2024-02-01T00:00:00Z"} |
        | Seen   | domain-name | a.example                         |       |                                      |
      Then "sam" looks these up:
        | input       | live | objects | indicators.0.live | indicators.0.tlp | indicators.0.sources | indicators.19.reason | indicators.20 |
        | A(.)eXample | true | 23      | true              | amber            | []                   | revoked              | null          |
      And "sam" finds "a.example" known since its first arrival
      And the history never mentions "A(.)eXample"

    Scenario: A look-up takes 10,000 values, and answers in their order
      When "sam" looks up 10000 values at once
      Then the answer's items.9999.value is "host-9999.example"
      When "sam" looks up 10001 values at once
      Then it is refused with 422, naming "values"

    Scenario: The list of objects is searched by alias, id, label, tag and any script
      Given "sam" receives:
        | name       | type           | with                                                                                   |
        | Early      | tool           | {"description": "Midnight Blizzard runs it by T1059.001, and so does APT29."}          |
        | APT29      | intrusion-set  | {"aliases": ["Midnight Blizzard"]}                                                     |
        | PowerShell | attack-pattern | {"external_references": [{"source_name": "mitre-attack", "external_id": "T1059.001"}]} |
        | Late       | tool           | {"description": "Midnight Blizzard runs it by T1059.001, and so does APT29."}          |
        | Lure       | campaign       | {"description": "该组织使用钓鱼邮件攻击银行", "labels": ["banking"]}                   |
        | Query      | x-log-event    | {"query": "seen.example"}                                                              |
      When "sam" gives "Lure" the tags "watchlist"
      Then "sam" lists these objects first:
        | query               | objects    |
        | q=Midnight Blizzard | APT29      |
        | q=apt29             | APT29      |
        | q=T1059.001         | PowerShell |
      And "sam" lists these objects:
        | query                | objects |
        | q=钓鱼邮件           | Lure    |
        | q=banking            | Lure    |
        | q=watchlist          | Lure    |
        | tag=watchlist        | Lure    |
        | tag=banking          |         |
        | value=seen[.]example | Query   |

    Scenario: The word index holds an object's first 10,000 distinct words
      When "sam" receives a tool "Long" described in 10100 distinct words
      Then "sam" lists these objects:
        | query       | objects |
        | q=word9900  | Long    |
        | q=word10099 |         |

    Scenario: One search goes over everything that the caller may read
      Given an analyst "ana"
      And "sam" opens the investigation "Nightjar at the docks"
      And "sam" takes the note "The courier is called Whimbrel"
      And "sam" writes the yaml rule "Dunlin beacons" that looks for "a.example"
      And a sample "quarterly-figures.txt" that says "harmless figures"
      And "sam" has "quarterly-figures.txt" analysed
      And "sam" receives:
        | name   | type        | holds     |
        | Osprey | malware     |           |
        | Seen   | domain-name | b.example |
      Then these searches of everything find:
        | by  | for                              | kind          | title                 |
        | sam | osprey                           | object        | Osprey                |
        | sam | B[.]example                      | value         | b.example             |
        | sam | nightjar                         | investigation | Nightjar at the docks |
        | sam | whimbrel                         | investigation | Nightjar at the docks |
        | sam | dunlin                           | rule          | Dunlin beacons        |
        | sam | terly-fig                        | sample        | quarterly-figures.txt |
        | sam | {short hash of harmless figures} | sample        | quarterly-figures.txt |
        | ana | osprey                           | object        | Osprey                |
        | ana | nightjar                         | investigation |                       |
        | ana | whimbrel                         | investigation |                       |

    Scenario: An actor's neighbours and coverage are read without an investigation
      Given these objects have arrived:
        | name   | type           | holds                             | points to |
        | Beacon | indicator      | [domain-name:value = 'a.example'] | Bear      |
        | Bear   | intrusion-set  |                                   | Shell     |
        | Shell  | attack-pattern | T1059                             |           |
      And "sam" has the active rule "Shells" for "T1059"
      And "sam" writes a rule with '{"name": "Only a draft", "tags": ["attack.t1059"]}'
      Then "sam" finds that the neighbours of "Bear" are "Beacon indicates in, Shell uses out"
      And "sam" finds that the indicator neighbours of "Bear" are "Beacon indicates in"
      And "sam" finds that "Bear" has 1 or more techniques, covered so:
        | technique | name                              | rules  |
        | T1059     | Command and Scripting Interpreter | Shells |
      And "sam" lists the investigations ""
      When "sam" asks for the coverage of "Shell"
      Then it is refused with 422

    Scenario: In the tenant that emulates, coverage says how the last emulation went
      Given a server of its own
      And a senior analyst "sue" of tenant "default"
      And "sue" learns that the intrusion-set "Bear" uses "T1033, T1082"
      When "sue" composes the scenario "Who am I" of "T1033"
      And "sue" emulates the scenario with '{"async": false}'
      Then "sue" finds that "Bear" has 2 or more techniques, covered so:
        | technique | name                         | rules | emulation |
        | T1033     | System Owner/User Discovery  |       | success   |
        | T1082     | System Information Discovery |       |           |

  Rule: An analyst writes and tags objects

    Scenario: An object written by hand gets its id and times, and is checked
      Given a viewer "vic"
      And "sam" opens the investigation "Nightjar"
      When "sam" writes by hand into the investigation '{"type": "indicator", "pattern": "[domain-name:value = 'a.example']"}'
      Then the answer is 201
      And the written object has id, spec_version, created, modified, valid_from, pattern_type
      And the evidence has 1 item
      And "sam" soon finds that "a.example" is live
      When "sam" writes by hand '{"type": "indicator", "pattern": "[domain-name:value = "}'
      Then it is refused with 422, naming "pattern"
      When "sam" writes by hand '{"type": "note", "content": "Hm", "object_refs": ["tool--0b6f1a52-7c55-4d0e-9a44-5f2f0c1d7e11"]}'
      Then it is refused with 422, naming "tool--0b6f1a52"
      When "sam" writes by hand '{"name": "No type"}'
      Then it is refused with 422, naming "type"
      When "vic" writes by hand '{"type": "tool", "name": "Dunlin"}'
      Then it is refused with 403
      And "sam" finds 1 object in the workspace

    Scenario: Tags are no part of the object, and outlast its versions
      Given a viewer "vic"
      And "sam" receives:
        | name   | type |
        | Dunlin | tool |
      And "sam" gives "Dunlin" the tags "ours, watchlist"
      When "sam" receives:
        | name   | type | with                                 |
        | Dunlin | tool | {"modified": "2024-02-01T00:00:00Z"} |
      Then it reads back as sent
      And "vic" finds "Dunlin" tagged "ours, watchlist"
      When "vic" gives "Dunlin" the tags "mine"
      Then it is refused with 403
      When "sam" gives "Dunlin" 51 tags
      Then it is refused with 422, naming "tags"
      When "sam" gives "Dunlin" the tags ""
      Then "vic" finds "Dunlin" tagged ""

  Rule: A seed is a value

    Scenario: A seed links what covers it, and a domain suggests the URLs on it
      Given "sam" receives:
        | name   | holds                                       |
        | Parent | [hostname:value = 'bad.example']            |
        | Page   | [url:value = 'https://www.bad.example/pay'] |
        | Other  | [url:value = 'https://other.example/pay']   |
      When "sam" builds from the seeds "www.bad.example"
      Then the graph's nodes are "www.bad.example, Parent, Page"
      And the graph shows the indicator "Parent" as inferred
      And the graph shows the indicator "Page" as suggested

    Scenario: A list is several seeds, and a broken address is refused
      When "sam" builds from the auto seed "a.example, b.example"
      Then the graph's nodes are "a.example, b.example"
      When "sam" asks for a build with '{"seeds": [{"type": "auto", "value": "999.1.1.1"}]}'
      Then it is refused with 422, naming "seeds.0.value"

  Rule: Real intelligence

    @corpus
    Scenario: Every public value is found, and an alias leads to an actor's coverage
      Given "sam" receives every public bundle
      Then "sam" finds each of their addresses, domains, URLs, mail addresses and hashes, plain and defanged
      And "sam" lists these objects first:
        | query               | objects    |
        | q=Midnight Blizzard | APT29      |
        | q=T1059.001         | PowerShell |
      When "sam" has the active rule "Encoded commands" for "T1059.001"
      Then "sam" finds that "Midnight Blizzard" has 60 or more techniques, covered so:
        | technique | name           | rules            |
        | T1059.001 | PowerShell     | Encoded commands |
        | T1053.005 | Scheduled Task |                  |
