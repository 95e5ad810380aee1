Feature: An admin and an auditor work in the browser

  Scenario: An admin makes a tenant, a user, and a key that is shown once
    Given a server of its own
    And "admin" is logged in at a browser
    When they go to "Admin"
    And they press "Tenants"
    And they fill in "New tenant" and press "Create":
      | Name | Globex |
    And they press "Keys"
    And they fill in "New key" and press "Create":
      | Name    | Scraper |
      | metrics | ticked  |
    Then they are shown a key that admits "scraper"
    And "scraper" can read the metrics
    When they press "Done"
    Then they see "metrics" beside "Scraper"
    But they do not see "{key}"
    When they press "Users"
    And they fill in "New user" and press "Create":
      | User name | night-desk           |
      | Password  | a long enough secret |
      | Role      | viewer               |
      | Tenant    | Globex               |
    Then they see "viewer Globex active" beside "night-desk"
    When they press "Log out"
    And they set "User name" to "night-desk"
    And they set "Password" to "a long enough secret"
    And they press "Log in"
    Then they see "Log out"
    But they do not see "Red team"

  Scenario: An auditor's day, from a deletion to the replay of a pack
    Given a server of its own
    And an auditor "aud" of tenant "default"
    And "admin" has worked on "Nightjar", with evidence, a hypothesis, a note, a report, a sample, a rule and a run
    And the history stands at {then}
    And "admin" is logged in at a browser
    When they press "Nightjar"
    And they press "Delete" and then "Delete"
    Then they see "No investigations yet"

    # The admin looks first, because an auditor is offered nothing that writes even in the present.
    When they fill in "View as of…" and press "Show":
      | Or after this event | {then} |
    Then they see "Nightjar"
    And every page says "You are looking at the past, as of event {then}. Read-only.", keeps its moment in every link, and offers no more than:
      """
      Export STIX, Markdown, HTML, STIX, CSV, ATT&CK Navigator layer, Save the checkpoint, Save the key,
      Fit, ‹ All nodes, First, Previous, Next, Look up, Values or text Look up, Copy the URL, Show the list
      """
    When they press "Back to the present"
    Then they see "No investigations yet"
    When they press "Log out"
    And they log in as "aud"

    And they go to "Audit"
    Then they see "investigation.created"
    When they search "Action" for "investigation.deleted"
    Then they do not see "investigation.created"
    And they see "admin" beside "investigation.deleted"
    When they press "What changed" and then "Open it as it was before"
    Then they are on the page "Nightjar"
    When they press "Notes"
    Then they see "Seen twice" and "You are looking at the past"
    When they press "Back to the present"
    Then they do not see "You are looking at the past"
    And they do not see "Seen twice"

    When they go to "Audit"
    And they press "Events"
    Then they see "user.created"
    When they search "Type" for "ingest.decided"
    Then they do not see "user.created"
    And they see "ingest.decided"
    When they search "By this user" for "nobody"
    Then they see "No event matches"

    Given "admin" has worked on "Owl", with evidence, a hypothesis, a note, a report, a sample, a rule and a run
    When they press "Proof"
    And they press "Save the key" and then "Save the checkpoint"
    And they press "Download a pack"
    Then the downloaded pack verifies against the downloaded key and checkpoint

    When they replay the downloaded pack, and log in to it
    Then they see "Owl"
    But they do not see "Kill switch"
    And every page says "A replay of a verified audit pack. Read-only.", keeps its moment in every link, and offers no more than:
      """
      Export STIX, Markdown, HTML, STIX, CSV, ATT&CK Navigator layer, Save the checkpoint, Save the key,
      Fit, ‹ All nodes, First, Previous, Next, Look up, Values or text Look up, Copy the URL, Show the list
      """
    When they fill in "View as of…" and press "Show":
      | Or after this event | {then} |
    Then they see "Nightjar"
