Feature: Rules are written in the browser

  Scenario: What is typed is checked, tested and kept
    Given a senior analyst "sam"
    And "sam" is logged in at a browser
    When they go to "Rules"
    And they fill in "New rule" and press "Create":
      | Name     | Survey |
      | Language | Hy     |
    And they set "Body" to:
      """
      ; Looks for a survey.
      (defn match [inv]
        (no-such-function "T1082"))
      """
    Then they see "Line 3:"
    And the editor marks line 3, and colours "defn" unlike "; Looks for a survey."
    When they set "Body" to "(defn match [inv] True) ; always"
    And they set "Fixture" to:
      """
      {"type": "bundle", "objects": [{"type": "tool", "name": "Typed tool"}]}
      """
    And they press "Hits"
    And they use the back button
    And they reload the page
    Then they see "; always" and "Typed tool"
    When they press "Test"
    Then they see "Test matched"
    When they press "Promote version 1"
    Then they see "Nothing was promoted: the editor has changes"
    When they set "Body" to "(defn match [inv] False)"
    Then they do not see "Test matched"
    When they press "Test"
    Then they see "Test no match" and "Version 1"

  Scenario: An earlier version is promoted, its hits arrive, and it is disabled
    Given a senior analyst "sam"
    And "sam" is logged in at a browser
    When they go to "Rules"
    And they fill in "New rule" and press "Create":
      | Name     | Everything |
      | Language | Hy         |
    And they set "Body" to "(defn match [inv] True)"
    And they press "Save"
    And they set "Body" to "(defn match [inv] False)"
    And they set "Severity" to "high"
    And they press "Save" and then "Versions"
    Then they see "[inv] True" and "[inv] False"
    When they set "Left version" to "1"
    Then they see "T1082" beside "Side by side"
    When they press "Promote" beside "Version 2"
    And they press "Promote"
    Then they see "active: v2"
    When they press "Hits"
    And "sam" is told of a process that ran "/usr/bin/uname -m"
    Then they see "The ingest as a whole"
    When they press "Disable" and then "Disable"
    Then they see "disabled" and "The ingest as a whole"
    When they go to "Rules"
    And they set "status" to "disabled"
    And they set "severity" to "high"
    Then they see "1 hit" beside "Everything"
    When they search "Words of a name" for "nothing"
    Then they see "No rule matches"

  Scenario: Two people at one rule lose nothing, and promote nothing unseen
    Given an analyst "ana"
    And a senior analyst "sam"
    And "ana" is logged in at a browser
    And they go to "Rules"
    And they fill in "New rule" and press "Create":
      | Name     | Survey |
      | Language | Hy     |
    And they are on the page "Survey"
    And they bookmark the page
    And "sam" is logged in at a browser
    And they open the bookmark

    When at the browser of "ana"
    And they set "Body" to "(defn match [inv] True) ; second"
    And they press "Save"
    And at the browser of "sam"
    Then they see "saved version 2 after you opened this rule" and "; second"
    When they press "Promote version 2"
    Then they see "Nothing was promoted: version 2"

    Given their browser hears of no changes
    When at the browser of "ana"
    And they set "Body" to "(defn match [inv] True) ; third"
    And they press "Save"
    And they see "Version 3"
    And at the browser of "sam"
    And they press "Promote version 2"
    Then they see "Someone else changed this in the meantime"
    But they do not see "active: v"

    When they set "Body" to "(defn match [inv] False) ; mine"
    And at the browser of "ana"
    And they set "Body" to "(defn match [inv] True) ; fourth"
    And they set "Description" to "Kept too"
    And they press "Save"
    And they see "Version 4"
    And at the browser of "sam"
    And they press "Save"
    Then they are alerted to "; fourth"
    And they see "; mine"
    When they press "Keep mine" and then "Save"
    And they press "I have read version 5" and then "Promote version 5"
    Then they see "active: v5"
    When they go to "Rules"
    Then they see "Kept too"
    When at the browser of "ana"
    Then they see "active: v5" and "; mine"
