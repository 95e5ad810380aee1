Feature: A red teamer works in the browser

  Scenario: A red teamer's day, from a scenario to the kill switch
    Given a server with gates 1 and 2 open, and "REDTEAM_KILL_KEY=the-kill-key"
    And a senior analyst "sam" of tenant "default"
    And "sam" has worked on "Nightjar", with evidence, a hypothesis, a note, a report, a sample, a rule and a run
    And "sam" is logged in at a browser
    When they go to "Red team"
    Then they see "T1082 System Information Discovery Not tested"

    When they press "Scenarios"
    And they fill in "New scenario" and press "Create":
      | Name  | First look |
      | T1082 | ticked     |
    And they press "Run" beside "First look"
    And they press "Run"
    Then they are on the page "First look"
    And they see "completed" and "Coverage 0%"
    And they see "System Information Discovery discovery undetected"

    When they go to "Rules"
    And they fill in "New rule" and press "Create":
      | Name | Kernel survey |
    And they press "Promote version 1"
    And they go to "Red team"
    Then they see "T1082 System Information Discovery Undetected"
    When they press "T1082" and then "Probe"
    Then they see "Coverage 100%" and "Kernel survey"
    When they go to "Red team"
    Then they see "T1082 System Information Discovery Rule matched"

    When they press "Gates"
    Then they see "open" beside "1. The flag"
    And they see "open" beside "2. The variable"
    But they see "shut" beside "3. The token"
    When they fill in "Authorise" and press "Authorise":
      | Operator | night shift |
    Then they see "It expires at" beside "3. The token"
    And they see "authorised" beside "operator: night shift"
    And every page has the button "Kill switch" within reach

    When they fill in "Kill switch" and press "Kill":
      | Reason   | The window has closed |
      | Kill key | another-key           |
    Then they are alerted to "The kill key is wrong"
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set, token_active as true
    When they set "Kill key" to "the-kill-key"
    And they press "Kill"
    Then they see "The kill switch is active"
    And they see "shut" beside "3. The token"
    And they see "killed" beside "The window has closed"
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set, kill_switch_active as true
    When they fill in "Lift" and press "Lift":
      | Kill key | the-kill-key |
    Then they do not see "The kill switch is active"
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set as true
