Feature: An analyst works in the browser
  Every scenario with a browser fails on an uncaught exception, on a breach of the content security policy
  or of Trusted Types, and on a request to another origin.

  Scenario: An analyst's day, from the login to a published report and a rule at work
    Given a senior analyst "sam"
    And a browser at "/"
    When they give "sam" the password "not the password"
    Then they are alerted to "password"
    When they log in as "sam"
    And they go to "Investigations"
    Then they see "No investigations yet"

    When they fill in "New investigation" and press "Create":
      | Title | Nightjar |
    Then they are on the page "Nightjar"
    And they see "No evidence yet"
    When they drop "feed.json", a bundle in which "Beacon" indicates "Loader", with a link type that does not exist
    Then they see "Imported, with warnings" and "feed.json: 3 objects, of which 3 filed"
    And they see "it counts as suggested" beside "indicator--"
    And they saw a progress bar for "Importing feed.json"
    When they press "Close"
    Then they see "2 nodes"

    Given "sam" learns meanwhile that this malware uses "Tunneller"
    When they click the node "Loader" on the canvas
    Then they see "malware--" beside "Neighbours"
    But they do not see "Tunneller"
    When they click the node "Loader" on the canvas
    Then they see "1 node added"
    And they see "Tunneller" beside "Neighbours"
    And they bookmark the page

    When they press "Evidence"
    Then they see "suggested" beside "Tunneller"
    When they press "Confirm" beside "Tunneller"
    Then they see "confirmed" beside "Tunneller"
    And they see "Beacon indicator"
    When they press "Unfile" beside "Beacon"
    And they press "Unfile"
    Then they do not see "Beacon indicator"

    When they press "Hypotheses"
    And they fill in "Add a hypothesis" and press "Add":
      | Claim                 | The loader beacons to a C2 server |
      | For: Loader (malware) | ticked                            |
    Then they see "Supported by Loader" beside "The loader beacons"
    When they press "Notes"
    And they set "Note" to "The proxy logs are asked for"
    And they press "Add the note"
    Then they see "sam" beside "The proxy logs are asked for"
    When they use the back button
    Then they see "The loader beacons to a C2 server"
    When they press "Gaps" and then "Find gaps"
    Then they see "c2-without-network"

    When they press "Reports"
    And they fill in "Draft a report" and press "Draft":
      | TLP | green |
    Then the preview shows "The loader beacons to a C2 server"
    When they fill in "Edit" and press "Save":
      | Recommendations | Block the tunnel |
    Then the preview shows "Block the tunnel"
    When they press "Publish" and then "Publish"
    Then they see "published" and "TLP:GREEN"
    And the preview shows "Block the tunnel"
    But they do not see "Edit"

    When they go to "Samples"
    Then they see "No samples here"
    When they drop "t64.exe", a harmless file
    Then they see "completed" beside "t64.exe"
    When they press "t64.exe"
    Then they see "{its SHA-256}" beside "Hashes"
    And they see ".text" beside "Section entropy"
    And they see a chart in "of 8 bits a byte"
    When they press "kernel32.dll"
    Then they see "CreateProcessW" beside "Imports"

    Given "sam" is told of a process that ran "/usr/bin/uname -r"
    When they go to "Rules"
    And they fill in "New rule" and press "Create":
      | Name | Kernel survey |
    And they set "Body" to "detection: ["
    And they press "Save"
    Then they see "does not compile" and "Line 1:"
    When they set "Body" to:
      """
      title: Kernel survey
      logsource: {category: process_creation, product: linux}
      detection:
        uname:
          CommandLine|contains: uname
        condition: uname
      """
    And they press "Save"
    Then they do not see "does not compile"
    When they press "Test"
    Then they see "matched" beside "Fixture"
    When they press "Hunt"
    And they tab to "Since"
    And they hit Enter
    Then they see "1 hit in" and "/usr/bin/uname -r"
    When they press "Promote version 3"
    Then they see "active: v3"
    When they press "Hits"
    Then they see "No hits yet"
    When "sam" is told of a process that ran "/usr/bin/uname -m"
    Then they see "/usr/bin/uname -m"

    When they open the bookmark
    Then they are on the page "Nightjar"
    And they see "Tunneller" beside "Neighbours"

  Scenario: What was typed outlasts the end of a login
    Given an analyst "ana"
    And "ana" is logged in at a browser
    When they press "New investigation"
    And they set "Title" to "Owl"
    And an admin ends the logins of "ana"
    And they press "Create"
    Then they see "Your login has ended"
    When they log in as "ana"
    And they press "Create"
    Then they are on the page "Owl"

  Scenario: The keyboard is enough, and the theme is remembered
    Given an analyst "ana"
    And "ana" is logged in at a browser
    When they tab to "New investigation"
    And they hit Enter
    Then the focus is on "Title"
    When they hit Escape
    Then the focus is on "New investigation"
    When they hit Enter
    And they type "Owl"
    And they hit Enter
    Then they are on the page "Owl"
    When they tab to "Notes"
    And they hit Enter
    And they tab to "Note A note is kept"
    And they type "No mouse"
    And they tab to "Add the note"
    And they hit Enter
    Then they see "ana" beside "No mouse"
    When they tab to "Investigations"
    And they hit Enter
    And they type "/"
    Then the focus is on "Search titles"
    When they type "heron"
    And they hit Enter
    Then they see "Nothing matches"

    And the page is light
    When they tab to "Dark theme"
    And they hit Enter
    Then the page is dark
    When they reload the page
    Then the page is dark

  Scenario: Markup stays text wherever it is shown
    Given {markup} stands for "</script><img src=x onerror=alert(1)>"
    And an analyst "ana"
    And "ana" is logged in at a browser
    When they fill in "New investigation" and press "Create":
      | Title       | {markup} |
      | Description | {markup} |
    And they drop "<img src=x onerror=alert(1)>.json", a bundle in which "Sign {markup}" indicates "{markup}", with a link type that does not exist
    Then they see "<img src=x onerror=alert(1)>.json: 3 objects"
    When they press "Close" and then "Sign {markup}"
    Then they see "labels Sign {markup}" beside "Neighbours"
    When they press "Notes"
    And they set "Note" to "Noted {markup}"
    And they press "Add the note"
    Then they see "Noted {markup}"
    When they press "Hypotheses"
    And they fill in "Add a hypothesis" and press "Add":
      | Claim | Claimed {markup} |
    And they press "Reports"
    And they press "Draft a report" and then "Draft"
    Then the preview shows "Claimed {markup}"
    And the preview shows "Sign {markup}"
    When they go to "Samples"
    And they drop "<img src=x onerror=alert(1)>.txt", a harmless file
    Then they see "<img src=x onerror=alert(1)>.txt" beside "text/plain"
    When they go to "Rules"
    And they fill in "New rule" and press "Create":
      | Name | {markup} |
    Then they are on the page "{markup}"
    And no page makes an element of "<img src=x onerror=alert(1)>", and these show it as text:
      """
      /investigations /investigations/ID /investigations/ID/evidence /investigations/ID/timeline
      /overview /reports/ID /workspace /objects/malware--ID /samples /samples/ID /rules /rules/ID
      """

    But the scenario would fail with "uncaught exception" if the page throws an exception
    And the scenario would fail with "TrustedHTML" if the page writes markup
    And the scenario would fail with "Content Security Policy" if the page adds a style of its own
    And the scenario would fail with "another origin" if the page leaves for another origin
