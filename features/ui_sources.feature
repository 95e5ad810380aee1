Feature: Intelligence comes in, is taken back and goes out, all in the browser
  Whatever has a wide effect shows that effect first.

  Scenario: One form adds a feed, and its values are in the blocklist
    Given a server that may call the feed server
    And a senior analyst "sam"
    And {feed} stands for a feed that lists "203.0.113.7, 198.51.100.9, nightjar.example, 999.1.1.1"
    And "sam" is logged in at a browser
    When they go to "Sources"
    Then they see "No sources yet"
    When they fill in "Add a source" and press "Preview":
      | Name | Watchtower |
      | URL  | {feed}     |
    Then they see "It would bring 3 objects. 1 would be rejected."
    And they see "indicator" beside "nightjar[.]example"
    And they see "line 4" beside "rejected"
    But the workspace of "sam" still has no object
    When they press "Add and poll"
    Then they are on the page "Watchtower"
    And they see "Watchtower: 3 added" and "healthy"
    And they see "Live values 3 Live only through it 3"
    When they press "Its blocklist" and then "Show the list"
    Then they see "198.51.100.9 203.0.113.7" beside "What it holds"
    And they see "which an admin makes"
    When they go to "Overview"
    Then they see "Watchtower healthy"

  Scenario: A device is given a blocklist's URL and a key
    Given a server of its own
    And the workspace of "admin" holds these indicators:
      | name    | pattern                                  | tlp   |
      | Shared  | [domain-name:value = 'shared.example']   | green |
      | Guarded | [domain-name:value = 'guarded.example']  | amber |
      | Address | [ipv4-addr:value = '203.0.113.7']        | green |
    And "admin" is logged in at a browser
    When they go to "Sources"
    And they press "Blocklists"
    And they set "Values" to "Domains"
    And they fill in "Make a key" and press "Create":
      | The device's name | resolver |
    Then they are shown a key that admits "resolver"
    When they press "Done"
    Then the URL that they are shown gives "resolver" just "shared.example"
    When they set "Highest TLP" to "amber"
    And they set "Format" to "DNS zone (RPZ)"
    And they press "Show the list"
    Then they see "guarded.example CNAME ."
    When they set "Values" to "Hashes"
    Then they see "kind=hash&format=text"

  Scenario: A preview says what is wrong with the settings, in the form's words
    Given a server that may call the feed server
    And a senior analyst "sam"
    And the feed server demands the header "X-Key" with "open sesame"
    And {feed} stands for a feed that reads:
      """
      first_seen,address,domain
      2026-01-05,203.0.113.7,one.example
      2026-01-06,203.0.113.8,two.example
      """
    And "sam" is logged in at a browser
    When they go to "Sources"
    And they fill in "Add a source" and press "Preview":
      | Name | Tables |
      | URL  | {feed} |
    Then they are alerted to "401"
    When they set "Credential" to "A header, such as an API key"
    And they set "Header" to "X-Key"
    And they set "Its value" to "open sesame"
    And they press "Preview"
    Then they are alerted to "the kind “CSV table”"
    When they set "Kind" to "CSV table"
    And they press "Preview"
    Then they are alerted to "in “Column”"
    When they set "Column" to "domain"
    And they press "Preview"
    Then they see "It would bring 2 objects" and "two[.]example"
    When they press "Add and poll"
    Then they see "Tables: 2 added" and "Credential set"
    But they do not see "open sesame"
    When they fill in "Edit" and press "Save":
      | Expiry | 30 |
    Then they see "30 days after it last listed them" and "Credential set"
    When they press "Credential" and then "Use none"
    And they press "Poll now"
    Then they see "The last poll failed" and "Credential none"

  Scenario: A failing source shows its cause, and a short edition is taken only on purpose
    Given a server that may call the feed server
    And a senior analyst "sam"
    And {feed} stands for a feed that lists "a.example, b.example, c.example"
    And "sam" has polled {feed} as the list "Watchtower"
    And {feed} stands for a feed that lists "a.example"
    And "sam" is logged in at a browser
    When they go to "Sources"
    And they press "Poll now" beside "Watchtower"
    Then they see "failing the edition lacks 2" beside "Watchtower"
    When they press "Watchtower"
    And they press "Take it anyway" and then "Take it anyway"
    Then they see "Watchtower: 2 withdrawn" and "Live values 1"
    When they go to "Workspace"
    Then they see "withdrawn" beside "b.example"
    When they press "b.example"
    Then they see "Every list that had it has dropped it" and "Last listed by Watchtower"
    But they do not see "1970"

  Scenario: A retraction shows its impact first, flags what relied on it, and is undone
    Given a server that may call the feed server
    And a senior analyst "sam"
    And {good} stands for a feed that lists "both.example"
    And {bad} stands for a feed that lists "both.example, innocent.example"
    And "sam" has polled {good} as the list "Watchtower"
    And "sam" has polled {bad} as the list "Rumours"
    And "sam" opens the investigation "Nightjar"
    And "sam" cites what is known of "innocent.example" for the hypothesis "It is their server"
    And "sam" is logged in at a browser
    And they open the investigation's "reports"
    And they press "Draft a report" and then "Draft"
    And they press "Publish" and then "Publish"
    When they go to "Sources"
    Then they see "2 1 0 Poll now" beside "Rumours"
    When they press "Rumours" and then "Retract"
    Then they see "Objects retracted 2 Values no longer live 1"
    And they see "No longer live: innocent[.]example" and "It reaches 1 published report"
    And they see "hypothesis" beside "It is their server"
    When they set "Reason" to "It lists whoever is mentioned"
    And they press "Retract"
    Then they are on the page "Retraction: The source Rumours"
    When they press "It is their server"
    Then they see "retracted evidence" beside "It is their server"
    When they press "Reports"
    Then they see "published retracted evidence"
    When they press "Graph"
    Then they see "innocent.example indicator, retracted"
    When they press "Evidence"
    Then they see "retracted" beside "innocent.example"
    When they press "innocent.example"
    Then they see "Every import that brought it is retracted"
    When they press "See the retractions"
    And they press "Undo" beside "It lists whoever is mentioned"
    And they press "Undo"
    Then they see "Nothing is retracted"
    When they open the investigation's "hypotheses"
    Then they see "It is their server"
    But they do not see "retracted evidence"
    When they go to "Sources"
    Then they see "2 1 0 Poll now" beside "Rumours"

  Scenario: A deleted source can still be retracted, and only a senior analyst changes anything
    Given a server that may call the feed server
    And {markup} stands for "<img src=x onerror=alert(1)>"
    And a senior analyst "sam"
    And an analyst "ana"
    And {feed} stands for a feed that lists "a.example"
    And "sam" has polled {feed} as the list "Feed {markup}"
    And "ana" is logged in at a browser
    When they go to "Sources"
    Then they see "healthy" beside "Feed {markup}"
    But they do not see "Add a source"
    When they press "Feed {markup}"
    Then they see "1 added"
    But they do not see "Retract"
    And they do not see "Poll now"
    When "sam" is logged in at a browser
    And they go to "Sources"
    And they press "Feed {markup}"
    And they press "Delete" and then "Delete"
    Then they see "No sources yet"
    When they go to "Workspace"
    And they press "Feed {markup}"
    Then they see "This source was deleted"
    When they fill in "Retract" and press "Retract":
      | Reason | Because {markup} |
    Then they see "Because {markup}" and "Values no longer live 1"

  Scenario: Pasted text is previewed as it is typed, and imported only when asked
    Given a senior analyst "sam"
    And "sam" is logged in at a browser
    When they go to "Workspace"
    And they press "Paste text"
    And they set "Text" to "The loader called nightjar[.]example and then 203.0.113[.]7."
    Then they see "domain name" beside "nightjar[.]example"
    When they set "Its values are" to "Indicators, to block"
    Then they see "indicator" beside "nightjar[.]example"
    When they hit Escape
    Then the workspace of "sam" still has no object
    When they press "Paste text"
    Then they see "indicator" beside "nightjar[.]example"
    When they set "TLP" to "amber"
    And they press "Import"
    Then they see "Pasted text: 3 objects"
    And they see "indicator TLP:AMBER" beside "nightjar.example"
    When they press "nightjar.example" and then "20"
    Then they are on the page "Receipt of an import"
    When they fill in "Retract" and press "Retract":
      | Reason | The wrong advisory |
    Then they see "Objects retracted 3 Values no longer live 2"
    When they go to "Workspace"
    Then they see "No objects"

  Scenario: A dropped file is read by its extension, and previewed first
    Given an analyst "ana"
    And "ana" opens the investigation "Nightjar"
    And "ana" is logged in at a browser
    And they open the investigation's "evidence"
    When they drop "export.TXT", which reads:
      """
      first_seen;address;domain
      2026-01-05;203.0.113.7;one.example
      2026-01-06;203.0.113.8;two.example
      """
    Then they are alerted to "the format “CSV table”"
    When they set "Format" to "CSV table"
    Then they are alerted to "in “Column”"
    When they set "Column" to "address"
    Then they see "It would bring 2 objects" and "203[.]0[.]113[.]8"
    But the workspace of "ana" still has no object
    When they press "Import"
    Then they see "export.TXT: 2 objects, of which 2 filed"
    When they drop "event.txt", which reads:
      """
      {"Event": {"uuid": "5f0c1a52-7b1e-4c55-9d0a-0a1b2c3d4e5f", "info": "Nightjar returns", "date": "2026-01-05", "timestamp": "1767600000",
        "Attribute": [{"uuid": "5f0c1a52-7b1e-4c55-9d0a-0a1b2c3d4e60", "type": "domain", "value": "three.example", "to_ids": true, "timestamp": "1767600000"}]}}
      """
    Then they see "report" beside "Nightjar returns"
    When they press "Import"
    Then they see "indicator" beside "three.example"

  Scenario: A file dropped on a pushed source can be its whole list
    Given a senior analyst "sam"
    And "sam" is logged in at a browser
    When they go to "Sources"
    And they fill in "Add a source" and press "Add":
      | Name | Partner           |
      | Kind | Pushed to Custody |
    Then they are on the page "Partner"
    When they drop "monday.txt", which reads:
      """
      a.example
      b.example
      """
    And they set "To the source it is" to "The whole list"
    And they press "Import"
    Then they see "monday.txt: 2 added"
    When they drop "tuesday.txt", which reads:
      """
      b.example
      c.example
      """
    And they set "To the source it is" to "The whole list"
    Then they see "What would change: 1 added, 1 withdrawn"
    When they press "Import"
    Then they see "Live values 2"
    When they press "Retract this" beside "1 added, 1 withdrawn"
    Then they see "No longer live: c[.]example" and "Live again: a[.]example"
