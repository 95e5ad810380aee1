Feature: An analyst reads a sample in the browser

  Scenario: An archive's page leads with the worst of what it held
    Given an analyst "ana"
    And a sample "invoice.txt" that says "CUSTODY-SELF-TEST-HARMLESS-MARKER"
    And a zip "inner.zip" of "invoice.txt"
    And a zip "Quarterly-figures.zip" of "inner.zip, zlib1.dll"
    And "ana" has "Quarterly-figures.zip" analysed
    And "ana" is logged in at a browser
    When they go to "Samples"
    And they search "Part of a name" for "quarterly"
    Then they do not see "zlib1.dll"
    When they press "Quarterly-figures.zip"
    Then they see "invoice.txt:" beside "Verdict: Malicious"
    And they see "inner.zip malicious" beside "What it held"
    And they see "invoice.txt malicious" beside "What it held"
    When they press "zlib1.dll"
    Then they see "does not show that it is harmless" beside "Verdict: Nothing found"
    And they see "Came in Quarterly-figures.zip"
    And they see "(PE), 64-bit architecture x86_64 entry point 0x" beside "Headers"
    When they open the list "exported names"
    Then they see "deflateInit_" beside "Exports"

    When their screen is a phone's
    And they go to "Samples"
    Then the name "Quarterly-figures.zip" takes at most 2 lines

  Scenario: Programs that share only their code are not called near duplicates
    Given an analyst "ana"
    And a sample "cousin.exe" that shares 60% of "t64.exe"
    And "ana" has "cousin.exe, t64.exe" analysed
    And "ana" is logged in at a browser
    When they go to "Samples"
    And they press "t64.exe"
    Then they see "100% only the opcodes agree" beside "cousin.exe"
    And they see "console compile time 20" beside "Headers"
    But they do not see "near duplicate"

  Scenario: A reported mail is read as text, and its alert leads back to it
    Given an analyst "ana"
    And the workspace of "ana" holds these indicators:
      | name | pattern                                  |
      | Lure | [domain-name:value = 'pay-lure.example'] |
    And "ana" is logged in at a browser
    When they go to "Samples"
    And they drop "reported.eml", a mail that says "See https://help.example/faq.", whose zip holds a document with a macro and a link to "https://pay-lure.example/login"
    Then they saw the upload of "reported.eml" progress
    And they see "malicious" beside "reported.eml"
    When they set "verdict" to "Nothing found"
    Then they see "No sample matches"
    When they set "verdict" to "Malicious"
    And they press "reported.eml"
    Then they see "pay-lure[.]example" beside "Verdict: Malicious"
    And they see "invoice.docm malicious" beside "What it held"
    And they see "Overdue [U+202E]<img src=x onerror=alert(1)>" and "From billing[@]sender[.]example"
    And they see "SPF pass DMARC fail" and "See hxxps://help[.]example/faq."
    And nothing on the page leads outside, or was made from a sample's markup
    And axe passes the page, on a phone and on a desk
    But they do not see "https://"
    When they press "invoice.docm"
    Then they see "hxxps://pay-lure[.]example/login live indicator" and "Sub AutoOpen()"
    And they see "auto exec" beside "Findings"
    And they see "author Accounts" beside "Facts"
    And nothing on the page leads outside, or was made from a sample's markup
    And axe passes the page, on a phone and on a desk
    When they go to "Alerts"
    And they set "kind" to "sample"
    And they press "reported.eml"
    Then they see "invoice.docm" beside "Verdict: Malicious"
    When they press "Open the sample"
    Then they are on the page "reported.eml"

  Scenario: A locked archive is incomplete until its password is given
    Given an analyst "ana"
    And "ana" is logged in at a browser
    When they go to "Samples"
    And they drop "locked.zip", a zip of "note.txt" locked with "nobody knows"
    And they press "locked.zip"
    Then they see "If you learn the password" beside "Verdict: Incomplete"
    When they fill in "Analyse again" and press "Analyse":
      | Password | nobody knows |
    Then they see "note.txt nothing found" beside "What it held"
    And they see "Verdict: Nothing found"

    When they go to "Samples"
    And they set "Password" to "told by phone"
    And they set "TLP" to "red"
    And they drop "told.zip", a zip of "minutes.txt" locked with "told by phone"
    Then they see "nothing found" beside "minutes.txt"
    When they go to "Workspace"
    Then they see "TLP:RED" beside "minutes.txt"

  Scenario: A YARA rule is written, tested on a sample, hunted with and promoted
    Given a senior analyst "sam"
    And a sample "lure.txt" that says "a nightjar sings"
    And "sam" has "lure.txt, other.txt" analysed
    And "sam" is logged in at a browser
    When they go to "Rules"
    And they fill in "New rule" and press "Create":
      | Name     | Nightjar |
      | Language | YARA     |
    And they set "Body" to:
      """
      // Looks for a bird.
      rule bird { condition: $missing }
      """
    Then the editor marks line 2, and colours "condition" unlike "// Looks for a bird."
    When they set "Body" to:
      """
      rule bird { strings: $a = "nightjar" condition: $a }
      """
    And they set "Find by part of a name" to "lure"
    And they do not see "other.txt"
    And they press "Test"
    Then they see "Test matched"
    When they press "Save"
    And they see "Version 2"
    And they press "Promote version 2"
    And they see "active: v2"
    And they press "Hunt"
    And they tab to "Since"
    And they hit Enter
    Then they see "1 hit in 2 samples"
    And they see "bird" beside "lure.txt"
    Given a sample "later.txt" that says "another nightjar"
    When "sam" has "later.txt" analysed
    And they press "Hits"
    Then they see "later.txt"
