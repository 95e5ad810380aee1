Feature: Blocklists
  A firewall, a resolver or a sensor loads the live values of one kind. The list is whole, or it is an error.

  Background:
    Given a senior analyst "sam"

  Scenario: A list holds the live values of its kind, sorted, each once
    When "sam" receives:
      | name    | holds                                                                   | with                                    |
      | B       | [domain-name:value = 'b.example']                                       |                                         |
      | A       | [domain-name:value IN ('A[.]example', 'b.example')]                     |                                         |
      | Revoked | [domain-name:value = 'revoked.example']                                 | {"revoked": true}                       |
      | Lapsed  | [domain-name:value = 'lapsed.example']                                  | {"valid_until": "2020-01-01T00:00:00Z"} |
      | Benign  | [domain-name:value = 'benign.example']                                  | {"indicator_types": ["benign"]}         |
      | Both    | [domain-name:value = 'both.example'] AND [file:name = 'invoice.zip']    |                                         |
      | Moved   | [domain-name:value = 'before.example']                                  |                                         |
      | Moved   | [domain-name:value = 'after.example']                                   | {"modified": "2030-01-01T00:00:00Z"}    |
      | Address | [ipv4-addr:value = '198.51.100.7' OR ipv4-addr:value = '10.0.0.7']      |                                         |
      | Range   | [ipv4-addr:value ISSUBSET '192.0.2.0/24']                               |                                         |
      | Page    | [url:value = 'https://c.example/a' OR url:value = 'http://c.example/a'] |                                         |
      | File    | [file:hashes.MD5 = '0123456789ABCDEF0123456789ABCDEF']                  |                                         |
    Then "sam" gets these blocklists:
      | asked                | entries                                                                      | withheld |
      | kind=domain          | a.example, after.example, b.example                                          | 0        |
      | kind=IP              | 192.0.2.0/24, 198.51.100.7                                                   | 0        |
      | kind=url             | http://c.example/a, https://c.example/a                                      | 0        |
      | kind=hash&format=csv | value,kind, 0123456789abcdef0123456789abcdef,hash                            | 0        |
      | kind=url&format=zeek | #fields→indicator→indicator_type→meta.source, c.example/a→Intel::URL→custody | 0        |
    And an analyst "otto" of tenant "globex"
    And "otto" gets these blocklists:
      | asked       | entries | withheld |
      | kind=domain |         | 0        |
      | kind=ip     |         | 0        |

  Scenario: A URL is one entry however it is spelt, and loses only its own scheme
    When "sam" receives:
      | name   | holds                                                                 |
      | Bare   | [url:value = 'a.example/go?u=https://good.example/x']                 |
      | Spaced | [url:value IN ('http://b.example/a b', 'http://b.example/a%20b')]     |
      | User   | [url:value IN ('http://u:p@c.example/a@b', 'ftp://b.example/a%20b')]  |
    Then "sam" gets these blocklists:
      | asked                | entries                                                                                                                                                                           | withheld |
      | kind=url             | a.example/go?u=https://good.example/x, ftp://b.example/a%20b, http://b.example/a%20b, http://u:p@c.example/a@b                                                                    | 0        |
      | kind=url&format=zeek | #fields→indicator→indicator_type→meta.source, a.example/go?u=https://good.example/x→Intel::URL→custody, b.example/a%20b→Intel::URL→custody, c.example/a@b→Intel::URL→custody | 0        |

  Scenario: What would also block something allowed or reserved is left out, and a range is split
    Given "sam" allows "cdn.shared.example, 198.51.100.64/26, ours.example"
    When "sam" receives:
      | name   | holds                                          |
      | Shared | [domain-name:value = 'shared.example']         |
      | Below  | [domain-name:value = 'bad.shared.example']     |
      | Ours   | [domain-name:value = 'www.ours.example']       |
      | Page   | [url:value = 'https://ours.example/bad.exe']   |
      | Range  | [ipv4-addr:value ISSUBSET '198.51.100.0/24']   |
      | Half   | [ipv4-addr:value ISSUBSET '198.51.100.128/25'] |
      | Wide   | [ipv4-addr:value ISSUBSET '192.0.0.0/22']      |
    Then "sam" gets these blocklists:
      | asked       | entries                                                        | withheld |
      | kind=domain | bad.shared.example                                             | 1        |
      | kind=url    | https://ours.example/bad.exe                                   | 0        |
      | kind=ip     | 192.0.1.0/24, 192.0.2.0/23, 198.51.100.0/26, 198.51.100.128/25 | 2        |

  Scenario: A key gets what its ceiling allows, however it is sent
    Given a key "firewall" with the scope "blocklist"
    And "sam" receives:
      | name  | holds                                 | tlp   |
      | Clear | [domain-name:value = 'clear.example'] | clear |
      | Green | [domain-name:value = 'green.example'] | green |
      | Red   | [domain-name:value = 'red.example']   | red   |
    When "sam" writes by hand '{"type": "indicator", "pattern": "[domain-name:value = 'www.red.example']"}'
    Then "firewall" gets these blocklists, as a header, a bearer and a password:
      | asked                 | entries                      | withheld |
      | kind=domain           | clear.example, green.example | 1        |
      | kind=domain&tlp=red   | clear.example, green.example | 1        |
      | kind=domain&tlp=clear | clear.example                | 1        |
    And "sam" gets these blocklists:
      | asked       | entries                                                    | withheld |
      | kind=domain | clear.example, green.example, red.example, www.red.example | 0        |

  Scenario: Only a key with the scope opens the list, and it opens nothing else
    Given a key "firewall" with the scope "blocklist"
    And a key "poller" with the scope "taxii"
    Then "poller" is asked for a credential at "/api/blocklist?kind=ip"
    And "nobody" is asked for a credential at "/api/blocklist?kind=ip"
    And "firewall" is not admitted to "/api/objects"

  Scenario: A list that has not changed is not sent again
    Given "sam" receives:
      | name | holds                             |
      | A    | [domain-name:value = 'a.example'] |
    And "sam" has fetched the blocklist of domains
    When "sam" receives:
      | name | holds                           |
      | B    | [ipv4-addr:value = '192.0.2.7'] |
    Then "sam" is told that the blocklist of domains has not changed
    When "sam" allows "a.example"
    Then "sam" is sent the blocklist of domains anew

  Scenario: One source's list holds only what is live through it
    Given "sam" receives:
      | name | holds                                  |
      | Ours | [domain-name:value = 'direct.example'] |
    When a source of "sam" lists "kept.example, both.example, dropped.example", and then "kept.example, both.example"
    Then "sam" gets these blocklists:
      | asked                          | entries                                    | withheld |
      | kind=domain                    | both.example, direct.example, kept.example | 0        |
      | kind=domain&source_id={source} | both.example, kept.example                 | 0        |

  Scenario Outline: A list that cannot be given is an error: <asked>
    Then "sam" is refused the blocklist "<asked>" with <status>, which says "<cause>"

    Examples:
      | asked                                                  | status | cause              |
      | format=text                                            | 422    | kind is required   |
      | kind=email                                             | 422    | kind               |
      | kind=url&format=rpz                                    | 422    | ip and domain only |
      | kind=ip&tlp=purple                                     | 422    | tlp                |
      | kind=ip&source_id=00000000-0000-4000-8000-000000000001 | 404    | source             |

  Scenario: BIND accepts the zones, whatever the feeds held
    When "sam" receives:
      | name    | holds                                                                           |
      | Names   | [domain-name:value IN ('müller.example', '_dmarc.bad.example', 'bad.example')]  |
      | Trigger | [domain-name:value = '8.0.0.0.8.rpz-ip']                                        |
      | Four    | [ipv4-addr:value IN ('192.0.2.7', '198.51.100.0/24')]                           |
      | Six     | [ipv6-addr:value IN ('2001:db8::1', '2001:db8:1::/48', '2001:db8:1:2:3:4:5:6')] |
    And "sam" receives an indicator of a domain of 250 bytes
    Then named-checkzone accepts the zone of "domain" that "sam" gets, with 6 rules
    And named-checkzone accepts the zone of "ip" that "sam" gets, with 5 rules
