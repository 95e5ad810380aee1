Feature: Formats
  Lists, tables and prose become STIX, which then passes the ingest rules like any other.

  Background:
    Given an analyst "ana"

  Rule: A list gives an indicator for each value

    Scenario Outline: However the file was saved
      Given a file that reads:
        """
        ; as published today
        192.0.2.0/24 ; SBL1
        198.51.100.1-198.51.100.2
        203.0.113.7:443   # a controller
        127.0.0.1 localhost
        0.0.0.0 ads.example bücher.example
        hxxps://Bad[.]example/a;b
        ADS.example
        """
      And it is saved <how>
      When "ana" uploads it with "format=list"
      Then the receipt counts 0 filed, 7 unfiled and 0 rejected
      And "ana" looks these up:
        | input                   | live  |
        | 192.0.2.200             | true  |
        | 198.51.100.2            | true  |
        | 198.51.100.3            | false |
        | 203.0.113.7             | true  |
        | ads.example             | true  |
        | xn--bcher-kva.example   | true  |
        | https://bad.example/a;b | true  |

      Examples:
        | how                     |
        | as it is                |
        | as UTF-16, compressed   |
        | in the Windows codepage |

    Scenario: A line that gives nothing is rejected with its place, and the rest are filed
      Given "ana" opens the investigation "Nightjar"
      And a file that reads:
        """
        # two values and a slip
        a.example
        192.0.2.256
        b.example
        """
      When "ana" uploads it with "format=list" into the investigation
      Then the receipt counts 2 filed, 0 unfiled and 1 rejected
      And entry 1 is told "not_a_value", naming "line 3"
      And the evidence has 2 items

    Scenario: A sender's value is one indicator, in any spelling and format
      Given an analyst "ben"
      And the lines 'bad.example'
      And "ana" uploads it with "format=list"
      And the lines 'domain,tags⏎BAD[.]example,phishing'
      When "ana" uploads it with "format=csv"
      Then "ana" finds 1 object in the workspace
      When "ben" uploads it with "format=csv"
      Then "ana" finds 2 objects in the workspace

  Rule: A table gives an indicator for each row, with its date and tags

    Scenario Outline: With any usual separator, under a title or a comment
      Given the lines '<table>'
      When "ana" uploads it with "format=csv"
      Then "ana" finds that the entries are:
        | object.pattern                  | object.valid_from           | object.labels |
        | [ipv4-addr:value = '192.0.2.1'] | 2026-01-31T09:30:00.000000Z | ["c2","elf"]  |

      Examples:
        | table                                                                                             |
        | ip,date,tags⏎192.0.2.1,2026-01-31T09:30:00Z,"elf,c2"                                             |
        | Our feed;;⏎;;⏎Tags;IP;First Seen⏎elf,c2;192.0.2.1;31.01.2026 09:30⏎;;                         |
        | # Terms apply⏎# "first_seen_utc","ioc","tags"⏎"2026-01-31 09:30:00", "192.0.2.1:443", "c2, elf" |

    Scenario: Where several columns hold values, the sender chooses
      Given a file that reads:
        """
        # id,url,feed_link
        "1","http://bad.example/a","https://feed.example/1/"
        """
      When "ana" uploads it with "format=csv"
      Then it is refused with 400, naming "url, feed_link"
      When "ana" uploads it with "format=csv&column=URL"
      Then "ana" finds that the entries are:
        | object.pattern                       |
        | [url:value = 'http://bad.example/a'] |

    Scenario: A date that can be read in two ways is not guessed
      Given the lines 'ip,date⏎192.0.2.1,01/02/2026'
      When "ana" uploads it with "format=csv"
      Then the receipt counts 0 filed, 1 unfiled and 0 rejected
      And entry 0 is told "unreadable_date", naming "the day or the month"

    Scenario: The request marks only what has no marking
      Given a file that reads:
        """
        domain,tlp
        a.example,red
        b.example,
        """
      When "ana" uploads it with "format=csv&tlp=green"
      Then "ana" finds that the entries are:
        | object.name | tlp   |
        | a.example   | red   |
        | b.example   | green |

  Rule: A text gives a report of what it names

    Scenario Outline: Its values are indicators only on request
      Given a file that reads:
        """
        <html><title>Nightjar</title><script src="https://cdn.example/a.js"></script>
        <p>It exploits CVE-2024-3400, runs setup.exe (T1059.001) and calls <b>bad</b>[.]example.
        """
      When "ana" uploads it with "<query>"
      Then "ana" finds that the entries are:
        | object.type    | object.name   |
        | report         | Nightjar      |
        | <type>         | <name>        |
        | vulnerability  | CVE-2024-3400 |
        | attack-pattern | PowerShell    |
      And "ana" looks these up:
        | input       | live   |
        | bad.example | <live> |

      Examples:
        | query                       | type        | name        | live  |
        | format=text                 | domain-name | null        | false |
        | format=text&indicators=true | indicator   | bad.example | true  |

  Rule: STIX may have one object a line

    Scenario: A broken line does not sink the rest
      Given a file that reads:
        """
        {"type": "tool", "id": "tool--1"}
        {"type": "tool", "id":
        {"type": "tool", "id": "tool--3"}
        """
      When "ana" sends it
      Then the receipt counts 0 filed, 2 unfiled and 1 rejected
      And entry 1 is told "not_an_object", naming "line 2"

  Rule: A body of another format is refused with what to do

    Scenario Outline: It says what the body looks like
      Given the lines '<body>'
      When "ana" uploads it with "format=<format>"
      Then it is refused with 400, naming "<advice>"
      And "ana" finds 0 objects in the workspace

      Examples:
        | body                              | format | advice                                       |
        | date,ip⏎2026-01-31,192.0.2.1     | stix   | this looks like CSV: send it with format=csv |
        | date,ip⏎2026-01-31,192.0.2.1     | list   | format=csv                                   |
        | a.example⏎b.example              | stix   | format=list                                  |
        | It calls bad.example every hour.  | list   | format=text                                  |
        | <html>502 from 192.0.2.1</html>   | csv    | an HTML page                                 |
        | <stix:STIX_Package id="1">        | stix   | STIX 1                                       |
        | {"type": "bundle", "objects": []} | list   | JSON                                         |
        | a.example                         | xlsx   | format must be one of                        |

  Rule: The command line sends every format

    Background:
      Given a folder to work in, with these files:
        | file       | holding        |
        | stix.txt   | two indicators |
        | list.txt   | two values     |
        | table.CSV  | a table        |
        | article.md | an article     |
      And "ana" makes a token "script"

    Scenario: JSON goes as before under any name, and another file by its extension
      When I run `custody ingest stix.txt list.txt table.CSV article.md --json --token $script`
      Then the command exits with 0
      And its JSON lines have the received "2, 2, 1, 3"

    Scenario: Flags say how a file is read
      When I run `custody ingest - --token $script < table.CSV`
      Then the command exits with 3, complaining "format=csv"
      When I run `custody ingest - --format csv --column 1 --tlp amber --token $script < table.CSV`
      Then the command exits with 0, printing "1 received"
      When I run `custody ingest article.md --indicators --token $script`
      Then "ana" looks these up:
        | input         | live |
        | table.example | true |
        | prose.example | true |

    Scenario: A preview shows the objects and stores nothing
      When I run `custody ingest list.txt --preview --token $script`
      Then the command exits with 0, printing "indicator one[.]example"
      And "ana" finds 0 objects in the workspace

    Scenario: An edition is one file
      When I run `custody ingest list.txt table.CSV --edition --token $script`
      Then the command exits with 1, complaining "--edition takes one file"
