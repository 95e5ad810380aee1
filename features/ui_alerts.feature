Feature: Logs come in, and alerts are worked through, in the browser

  Scenario: The queue fills by itself, and is emptied by keyboard
    Given a senior analyst "sam"
    And {sam} stands for the user name of "sam"
    And the workspace of "sam" holds these indicators:
      | name  | pattern                               |
      | One   | [domain-name:value = 'one.example']   |
      | Two   | [domain-name:value = 'two.example']   |
      | Three | [domain-name:value = 'three.example'] |
      | Four  | [domain-name:value = 'four.example']  |
    And "sam" is logged in at a browser
    When they go to "Alerts"
    Then they see "No alert is open"
    When a log of "sam" shows "one.example"
    And a log of "sam" shows "two.example"
    And a log of "sam" shows "three.example"
    Then they see "3 alerts"
    When they type "jj"
    Then the focus is on "two[.]example"
    When a log of "sam" shows "four.example"
    Then they see "4 alerts"
    When they type "a"
    Then they see "Acknowledged: two[.]example was seen"
    When they type "t"
    Then they see "acknowledged" beside "two[.]example"
    And they see "{sam}" beside "two[.]example"
    When they type "c"
    And they hit Escape
    And they type "c"
    And they set "Resolution" to "benign"
    And they press "Allow the value" and then "Close"
    Then they see "3 alerts"
    And the focus is on "one[.]example"
    When they type "x"
    And they type "k"
    And they type "x"
    Then they see "2 selected"
    When they type "c"
    Then they see "Close: 2 alerts"
    When "sam" closes the alert of "one.example" meanwhile, as true positive
    Then they are alerted to "1 alert changed or left the page meanwhile"
    When they set "Resolution" to "false positive"
    And they press "Close"
    Then they see "Closed: three[.]example was seen"
    When they set "Status" to "closed"
    Then they see "closed: true positive" beside "one[.]example"
    And they see "closed: benign" beside "two[.]example"
    And they see "closed: false positive" beside "three[.]example"
    When they press "Select all" and then "Reopen"
    Then they see "Reopened: 3 alerts" and "No alert matches"
    When they search "Search everything" for "two.example, four.example"
    Then they see "it is on the allowlist last alert" beside "two[.]example"

  Scenario: An alert shows its records and how long we had known, and becomes a case
    Given an analyst "ana"
    And a viewer "vic"
    And {markup} stands for "<img src=x onerror=alert(1)>"
    And the workspace of "ana" holds these indicators:
      | name     | pattern                                  | tlp   |
      | Nightjar | [domain-name:value = 'nightjar.example'] | green |
    And a log of "ana" shows "www.nightjar.example {markup}"
    And "ana" is logged in at a browser
    When they go to "Overview"
    Then they see "1 open" beside "Open alerts"
    When they press "nightjar[.]example was seen"
    Then they see "{markup}" beside "Records"
    And they see "We had known of it for" beside "Known since"
    When they set "Note" to "It is the build server"
    And they press "Add the note"
    Then they see "noted It is the build server"
    When they press "Nightjar"
    Then they see "nightjar[.]example was seen" beside "1 in the queue"
    When they open the page of the value "www.nightjar.example"
    Then they see "Alerts of nightjar[.]example"
    When they search "Search everything" for "was seen"
    Then they are on the page "nightjar[.]example was seen"
    When they type "i"
    And they press "Investigate"
    Then they see "sighting" and "Nightjar"
    When "vic" is logged in at a browser
    And they go to "Alerts"
    Then they see "1 alert"
    But they do not see "Investigate"
    And they do not see "Sweeps"
    When they type "j"
    And they hit Enter
    Then they see "filed it in"
    But they do not see "Add the note"

  Scenario: A set of rules is imported, and a log that is dropped meets them and is erased
    Given an admin "boss"
    And "boss" is logged in at a browser
    When they go to "Rules"
    And they press "Import rules" and then "Promote them"
    And they drop "rules.zip", with a rule for "whoami" and a file that is broken
    Then they see "1 created, 0 updated, 0 unchanged, 1 failed, 1 promoted" and "broken.yml"
    When they press "Done"
    Then they see "active: v1" beside "whoami is run"
    When they go to "Alerts"
    And they press "Logs"
    And they drop "sysmon.json", which reads:
      """
      {"Channel": "Microsoft-Windows-Sysmon/Operational", "EventID": 1, "CommandLine": "whoami /all"}
      {"Channel": broken
      {"CommandLine": "whoami"}
      """
    Then they see "sysmon.json: 2 records, 1 skipped, 1 alert"
    When they press "20"
    Then they see "No rule saw 1 record of no known source" and "1 record skipped"
    When they press "whoami is run"
    Then they see "whoami /all" beside "Records"
    When they press "version 1" and then "Hunt"
    And they set "Run it over" to "Past ingests and the kept logs"
    And they tab to "Hunt"
    And they hit Enter
    Then they see "It matches 1 record of the kept logs" and "whoami /all"
    When they go to "Alerts"
    And they press "Logs"
    And they fill in "Erase" and press "Erase":
      | Reason | It holds a password |
    Then they see "erased" beside "1 skipped"

  Scenario: A sweep says "not seen" only when everything was searched
    Given a server that may call the feed server
    And a senior analyst "sam"
    And {cluster} stands for a feed that lists "nothing"
    And the feed server answers 500
    And a log of "sam" shows "www.nightjar.example"
    And "sam" is logged in at a browser
    When they go to "Alerts"
    And they press "Sweeps"
    And they sweep for:
      """
      nightjar[.]example
      999.1.1.1
      """
    Then they are alerted to "999.1.1.1"
    When they sweep for:
      """
      nightjar[.]example
      It also called 203.0.113.9, twice.
      """
    Then they see "Seen: 1 of 2 values"
    When they press "Examples"
    Then they see "www.nightjar.example"
    When they press "Done"
    And they sweep for:
      """
      203.0.113.9
      """
    Then they see "Not seen: 1 value"
    When they press "SIEMs"
    And they fill in "Add a SIEM" and press "Add":
      | Name  | Archive   |
      | URL   | {cluster} |
      | Index | logs-*    |
    And they press "Sweeps" and then "Sweep"
    Then they see "The sweep is incomplete"
    And they see "500" beside "Archive"
    But they do not see "Not seen"
    When they press "SIEMs"
    And they press "Remove" and then "Remove"
    Then they see "No SIEMs"

  Scenario: A webhook is added and tested, and shows each delivery
    Given a server that may call the feed server
    And an admin "boss"
    And {hook} stands for a feed that lists "thanks"
    And the workspace of "boss" holds these indicators:
      | name     | pattern                                  |
      | Nightjar | [domain-name:value = 'nightjar.example'] |
    And "boss" is logged in at a browser
    When they go to "Admin"
    And they press "Webhooks"
    And they fill in "New webhook" and press "Create":
      | URL | {hook} |
    Then they see "shown only this once" and "whsec_"
    When they press "Done" and then "127.0.0.1"
    And they press "Send a test"
    Then they see "delivered 200" beside "A test"
    But they do not see "{hook}"
    When the feed server answers 500
    And a log of "boss" shows "nightjar.example"
    Then they see "failing"
    And they see "500" beside "pending"
    When they fill in "Edit" and press "Save":
      | A source fails | ticked |
      | Format         | Slack  |
    Then they see "An alert opens · A source fails Format Slack"
    When they press "An alert opens"
    Then they are on the page "nightjar[.]example was seen"
    When they use the back button
    And they press "Delete" and then "Delete"
    Then they see "No webhooks"
