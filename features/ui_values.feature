Feature: An analyst works with values in the browser

  Scenario: Pasted values are looked up, whatever their spelling
    Given an analyst "ana"
    And the workspace of "ana" holds these indicators:
      | name   | pattern                                   | tlp   | state   |
      | Beacon | [domain-name:value = 'nightjar.example']  | amber |         |
      | Range  | [ipv4-addr:value = '203.0.113.0/24']      | green |         |
      | Old    | [url:value = 'https://old.example/a.php'] |       | revoked |
    And "ana" is logged in at a browser
    When they go to "Look up"
    And they set "Values or text" to:
      """
      NIGHTJAR[.]example
      hxxps://old[.]example/a.php
      999.1.1.1
      unheard.example
      It then called 203.0.113[.]9, twice.
      """
    And they press "Look up"
    Then they see "4 values, 2 live, and 1 input with no value"
    And they see "domain Live this value TLP:AMBER live · known since" beside "nightjar[.]example"
    And they see "Live 203[.]0[.]113[.]0/24 covers it TLP:GREEN" beside "203[.]0[.]113[.]9"
    And they see "Not live its author revoked it" beside "hxxps://old[.]example/a.php"
    And they see "Never seen" beside "unheard[.]example"
    And they see "Not a value" beside "999.1.1.1"
    When they press "1 object" beside "nightjar[.]example"
    Then they are on the page "Workspace"
    And they see "Beacon"
    But they do not see "Range"
    When they use the back button
    Then they see "4 values, 2 live"

  Scenario: What only an analysis saw is made live with one button
    Given an analyst "ana"
    And a sample of "ana" has been analysed
    And "ana" is logged in at a browser
    When they go to "Look up"
    And they set "Values or text" to "{its SHA-256}"
    And they press "Look up"
    Then they see "1 value, 0 live" and "only an analysis or an emulation saw it"
    When they press "Make live"
    Then they see "1 value, 1 live"
    But they do not see "Make live"

  Scenario: The allowlist is kept in the browser, and its past is read-only
    Given a server of its own
    And the workspace of "admin" holds these indicators:
      | name | pattern                              |
      | Ours | [domain-name:value = 'ours.example'] |
    And an analyst "ana" of tenant "default"
    And the history stands at {then}
    And "admin" is logged in at a browser
    When they go to "Look up"
    And they set "Values or text" to "ours.example"
    And they press "Look up"
    And they fill in "Allow" and press "Allow":
      | Reason | Our own site |
    Then they see "it is on the allowlist" beside "ours[.]example"
    When they fill in "View as of…" and press "Show":
      | Or after this event | {then} |
    Then they see "1 value, 1 live"
    And the row "ours[.]example" offers no "Allow"
    When they press "Back to the present" and then "Allowlist"
    Then they see "Our own site" beside "ours.example"
    When they fill in "Add values" and press "Allow":
      | Values | 999.1.1.1 |
      | Reason | Scanners  |
    Then they are alerted to "999.1.1.1"
    When they set "Values" to "198.51.100.0/24"
    And they press "Allow"
    Then they see "Scanners" beside "198.51.100.0/24"
    When they press "Import a warninglist"
    And they choose a warninglist of "a.example, b.example, c.example, d.example, e.example, f.example, com"
    And they set "Reason" to "Resolvers"
    And they press "Import"
    Then they see "6 values allowed; 1 skipped"
    When they press "and 1 more"
    Then they see "f.example"
    When they press "Close"
    And they press "Remove" beside "ours.example"
    And they press "Remove"
    Then they do not see "Our own site"
    When they go to "Look up"
    And they set "Values or text" to "ours.example"
    And they press "Look up"
    Then they see "1 value, 1 live"

  Scenario: One search box leads from an alias to an actor and its coverage
    Given a senior analyst "sam"
    And "sam" knows that "APT29", also called "Midnight Blizzard", uses 12 techniques, and has the active rule "Shells" for one
    And "sam" is logged in at a browser
    When they hit Ctrl+K
    Then the focus is on "Search everything"
    When they type "Midnight Blizzard"
    And they hit Enter
    Then they are on the page "APT29"
    And they see "Active rules cover 1 of 12 techniques"
    And they see "Shells" beside "T1001"
    And they see "1–10 of 12" beside "Neighbours"
    When they press "Next" beside "Neighbours"
    Then they see "11–12 of 12" beside "Neighbours"
    When they press "ATT&CK Navigator layer"
    Then the downloaded layer has 12 techniques
    When they fill in "Edit tags" and press "Save":
      | Tags | watched |
    And they go to "Workspace"
    And they search "Tag" for "watched"
    And they search "Type" for "Intrusion set"
    Then they do not see "APT29 uses Technique"
    And they see "APT29 watched intrusion set"
    When they set "Search everything" to "Shells"
    And they press "Shells rule"
    Then they are on the page "Shells"
    When they search "Search everything" for "no such thing"
    Then they see "Nothing that you may read matches"

  Scenario: Objects are written by hand
    Given an analyst "ana"
    And "ana" is logged in at a browser
    When they go to "Workspace"
    And they fill in "Write an object" and press "Write":
      | Value or pattern | not one |
    Then they are alerted to "is no address, domain, URL"
    When they set "Value or pattern" to "[domain-name:value = ]"
    And they press "Write"
    Then they are alerted to "pattern"
    When they set "Value or pattern" to "hxxp://Drop[.]example/it's"
    And they set "Name" to "Dropper"
    And they set "TLP" to "red"
    And they press "Write"
    Then they see "Dropper indicator TLP:RED"
    And they see "[url:value = 'http://drop.example/it"
    When they fill in "Write an object" and press "Write":
      | Type | malware      |
      | Name | Loader       |
      | TLP  | amber+strict |
    Then they see "Loader malware TLP:AMBER+STRICT"
    When they fill in "Write an object" and press "Write":
      | Type    | note       |
      | Content | Seen twice |
    Then they see "Loader" beside "Neighbours"
    When they fill in "Write an object" and press "Write":
      | Type | threat actor |
      | Name | Owl          |
    And they fill in "Write an object" and press "Write":
      | Type             | relationship     |
      | Relation         | uses             |
      | To               | Loader           |
      | Which object: To | Loader (malware) |
    Then they see "Owl uses Loader"
    When they fill in "Write an object" and press "Write":
      | Type | campaign |
      | Name | Dusk     |
    Then they see "Dusk campaign TLP:AMBER"
    When they go to "Workspace"
    And they set "liveness" to "live"
    Then they do not see "Loader"
    But they see "Dropper"
    When they search "Search everything" for "hxxp://drop[.]example/it's"
    Then they are on the page "hxxp://drop[.]example/it"
    And they see "Is it live? Live"

  Scenario: Nothing leaves before its markings have been shown
    Given a senior analyst "sam"
    And the investigation "Nightjar" of "sam" holds these indicators:
      | name   | pattern                                | tlp   |
      | Secret | [domain-name:value = 'secret.example'] | red   |
      | Shared | [domain-name:value = 'shared.example'] | green |
      | Plain  | [domain-name:value = 'plain.example']  |       |
    And "sam" is logged in at a browser
    When they press "Nightjar" and then "Evidence"
    Then they see "TLP:RED" beside "Secret"
    And they see "unmarked" beside "Plain"
    When they press "Export STIX"
    Then they see "It withholds 1 object" and "It includes 1 unmarked object"
    When they set "Highest TLP" to "clear"
    Then they see "It withholds 2 objects"
    And nothing has been saved
    When they press "Save"
    Then the only indicator in the downloaded bundle is "Plain"

    When they press "Reports"
    And they fill in "Draft a report" and press "Draft":
      | TLP | green |
    Then they see "It includes 1 unmarked object"
    When they press "Publish"
    And "sam" learns meanwhile that "Shared" is red
    And they press "Publish"
    Then they are alerted to "shared.example"
    When they press "Cancel"
    Then they see "shared.example" and "draft"
    And the preview shows "[withheld]"
