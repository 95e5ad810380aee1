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
    Then they see "invoice.txt: an alarming signature matched" beside "Verdict: Malicious"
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

  Scenario: An archive that could not be opened is incomplete, and an upload shows its progress
    Given an analyst "ana"
    And a zip "locked.zip" of "note.txt", locked by ZipCrypto with "nobody knows"
    And "ana" has "locked.zip" analysed
    And a zip "tools.zip" of "gzip, bare.macho"
    And "ana" has "tools.zip" analysed
    And "ana" is logged in at a browser
    When they go to "Samples"
    And they drop "t64.exe", a harmless file
    Then they saw the upload of "t64.exe" progress
    When they press "locked.zip"
    Then they see "encrypted" beside "Verdict: Incomplete"
    When they go to "Samples"
    And they press "tools.zip"
    Then they see "Verdict: Nothing found"
