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
    When they press "Witnesses"
    Then they see "No witness is set"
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

  Scenario: An auditor of any tenant takes extracts, and verifies them as the page says
    Given a senior analyst "sam" of tenant "acme"
    And an auditor "aud" of tenant "acme"
    And the investigation "Nightjar" of "sam" holds these indicators:
      | name   | pattern                                   | tlp   |
      | Open   | [domain-name:value = 'extracted.example'] | green |
      | Secret | [domain-name:value = 'withheld.example']  | red   |
    And a log of "sam" shows "extracted.example"
    And "aud" is logged in at a browser
    When they go to "Alerts"
    And they press "extracted[.]example"
    And "sam" closes the alert of "extracted.example" meanwhile, as true positive
    Then they take its extract, whose command runs as it is shown
    When they press "Open"
    Then they are on the page "Open"
    And they take its extract, whose command runs as it is shown
    When they open the page of the value "extracted.example"
    Then they take its extract, whose command runs as it is shown

    When they go to "Investigations"
    And they press "Nightjar"
    And they press "Extract" and then "Save the extract"
    Then they see "above TLP:AMBER"
    And axe passes the page, on a phone and on a desk
    When they press "Done"
    And they fill in "Extract" and press "Save the extract":
      | Highest TLP | red |
    Then they see "None was left out"
    But they do not see "Save the key"

    When they press "Done"
    And they go to "Audit"
    And they press "Extracts"
    Then they do not see "Witnesses"
    When they set "Value, or id" to "00000000-0000-4000-8000-00000000dead"
    And they press "Save the extract"
    Then they are alerted to "No event"
    When they set "Value, or id" to " EXTRACTED[.]example "
    And they press "Save the extract"
    Then the extract's command runs as it is shown, and prints in this order:
      """
      extracted
      closed
      """

  Scenario: An admin erases a sample, and the history says who did and why
    Given an admin "boss" of tenant "acme"
    And an analyst "ana" of tenant "acme"
    And "ana" is logged in at a browser
    When they go to "Samples"
    And they drop "private.eml", a mail that says "Only for your eyes", whose zip holds a document with a macro and a link to "https://private.example/"
    And they press "private.eml"
    Then they see "Verdict:" and "Only for your eyes"
    But they do not see "Erase"

    Given "boss" is logged in at a browser
    And the history stands at {then}
    When they go to "Samples"
    And they press "invoice.docm"
    And they press "Erase"
    Then they see "which still holds it"
    When they press "Cancel"
    And they go to "Samples"
    And they press "private.eml"
    And they press "Erase"
    Then they see "What goes" and "What cannot be erased"
    When they set "Reason" to "Reported by mistake"
    And they press "Erase for good"
    Then they see "Reported by mistake" beside "This sample is erased"
    And they see "erased" beside "What it held"
    And axe passes the page, on a phone and on a desk
    But they do not see "Only for your eyes"
    And they do not see "Analyse again"
    When they go to "Audit"
    And they press "Erasures"
    Then they see "private.eml" beside "Reported by mistake"
    When they press "private.eml"
    And they fill in "View as of…" and press "Show":
      | Or after this event | {then} |
    Then they see "Reported by mistake" beside "This sample has since been erased"
    But they do not see "Only for your eyes"

    When at the browser of "ana"
    Then they see "This sample is erased"
    But they do not see "Only for your eyes"
    And they do not see "Reported by mistake"

  Scenario: A witness's refusal heads the Audit page, and an outage does not
    Given a server whose witness "north.example" has seen another history, and whose witness "south.example" is down
    And "admin" has worked on "Nightjar", with evidence, a hypothesis, a note, a report, a sample, a rule and a run
    And "admin" is logged in at a browser
    When they go to "Audit"
    Then they are alerted to "A witness refuses to sign this history"
    And they are alerted to "north.example"
    But they do not see "south.example"
    When they press "Witnesses"
    Then they see "refuses" beside "north.example"
    And they see "no answer" beside "south.example"
    And axe passes the page, on a phone and on a desk

    When they go to "Red team"
    And they press "Runs"
    And they press "Probe of"
    Then they take its extract, whose command runs as it is shown
