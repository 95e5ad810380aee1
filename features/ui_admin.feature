Feature: Admins and auditors share their screens

  Scenario: A password reset from an old page keeps a demotion, and a double click deactivates once
    Given a server of its own
    And an admin "bea" of tenant "default"
    And an admin "mal" of tenant "default"
    And "bea" is logged in at a browser
    And they go to "Admin"
    And their browser hears of no changes
    And "admin" is logged in at a browser
    When they go to "Admin"
    And they press "Change role" beside "mal"
    And they set "Role" to "viewer"
    And they press "Save"
    Then they see "viewer" beside "mal"

    When at the browser of "bea"
    Then they do not see "viewer"
    When they press "Reset password" beside "mal"
    And they set "New password" to "a long enough secret"
    And they press "Reset"
    Then they are alerted to "Someone else changed this"
    When they press "Reset"
    Then they see "has a new password"
    And they see "viewer" beside "mal"
    And the password "a long enough secret" admits "mal"

    When at the browser of "admin"
    And they reload the page
    And they double-click "Deactivate" beside "mal"
    Then they see "Their logins and tokens stop working"
    When they double-click "Deactivate"
    Then they see "inactive" beside "mal"
    And the password "a long enough secret" does not admit "mal"

    When they go to "Audit"
    And they search "Action" for "admin.user_updated"
    Then they see "mal" beside "viewer"
    And they see "default" beside "viewer"
    And the page shows no id

  Scenario: An auditor takes a day's activity, all events, and a proof that runs as pasted
    Given a server of its own
    And an auditor "aud" of tenant "default"
    And "admin" has imported 1100 indicators
    And {today} stands for the day of the first event
    And "aud" is logged in at a browser
    When they go to "Audit"
    And they search "From" for "{today}"
    And they search "Until" for "{today}"
    Then they see "User created"
    When they press "Events"
    And they search "Type" for "ingest.decided"
    And they press "CSV"
    Then the downloaded "custody-events.csv" has 1100 rows
    When they press "Proof"
    And they press "Save the key" and then "Save the checkpoint"
    And they press "Download a pack"
    Then the command to verify runs as it is shown, in the folder of the downloads

  Scenario: A past import has a receipt
    Given an analyst "ana"
    And "ana" is logged in at a browser
    And they fill in "New investigation" and press "Create":
      | Title | Nightjar |
    And they drop "feed.json", a bundle in which "Beacon" indicates "Loader", with a link type that does not exist
    And they press "Close"
    And they reload the page
    When they press "Timeline" and then "Receipt"
    Then they see "3 objects: 3 filed"
    And they see "filed Nightjar" beside "Loader"
    When they set "Show" to "with warnings"
    Then they see "it counts as suggested"
    But they do not see "Loader"
