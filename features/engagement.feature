Feature: Engagement control
  The second phase needs a flag, a variable and a token that runs out. One switch stops both phases.

  Scenario Outline: No token is issued while gate 1 or gate 2 is shut
    Given a server whose gates are set by "<settings>"
    Then the engagement status shows <open> as true
    And "red team" is refused with 403 on trying to authorise an engagement
    And the engagement history is empty
    But "red team" can throw the kill switch

    Examples: Gate 1 has no variable, and an empty variable does not open gate 2
      | settings                                              | open                  |
      |                                                       | nothing               |
      | --redteam-phase2 REDTEAM_PHASE2_UNLOCK=               | phase2_config_enabled |
      | CUSTODY_REDTEAM_PHASE2=true REDTEAM_PHASE2_UNLOCK=yes | phase2_unlock_env_set |

  @auditor
  Scenario: A token is issued, replaced and revoked, and the history names who really did it
    Given a server with gates 1 and 2 open
    And a senior analyst "sam" of tenant "default"
    When "red team" authorises an engagement for 1440 minutes
    Then the answer is 201
    And the answer has token_id, operator, authorized_by, issued_at, expires_at, remaining_seconds
    And the answer's operator is "night shift"
    And the engagement token lasts 1440 minutes, and the status counts it down
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set, token_active as true
    When "sam" authorises an engagement for 5 minutes
    Then the engagement token lasts 5 minutes, and the status counts it down
    When the engagement run of "T1033, T1140" is carried out
    Then the engagement run names the token
    When "sam" tries to revoke the engagement token
    Then the answer is 204
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set as true
    And the engagement history is:
      | action          | actor    | operator    | token | technique |
      | authorized      | red team | night shift | 1     |           |
      | authorized      | sam      | night shift | 2     |           |
      | step_authorized |          |             | 2     | T1140     |
      | revoked         | sam      |             | 2     |           |
    When "sam" tries to revoke the engagement token
    Then the answer is 204

  Scenario: A token needs an operator, and lasts from a minute to a day
    Given a server with gates 1 and 2 open
    When "red team" asks for an engagement token with '{"duration_minutes": 5}'
    Then it is refused with 422, naming "operator"
    When "red team" asks for an engagement token with '{"operator": "  ", "duration_minutes": 5}'
    Then it is refused with 422, naming "operator"
    When "red team" asks for an engagement token with '{"operator": "night shift"}'
    Then it is refused with 422, naming "duration_minutes"
    When "red team" asks for an engagement token with '{"operator": "night shift", "duration_minutes": 0}'
    Then it is refused with 422, naming "duration_minutes"
    When "red team" asks for an engagement token with '{"operator": "night shift", "duration_minutes": 1441}'
    Then it is refused with 422, naming "duration_minutes"
    When "red team" asks for an engagement token with '{"operator": "night shift", "duration_minutes": "long"}'
    Then it is refused with 422, naming "duration_minutes"
    When "red team" asks for an engagement token with ''
    Then it is refused with 422
    And the engagement history is empty

  @auditor
  Scenario: The kill switch revokes the token and refuses new work until it is lifted
    Given a server with gates 1 and 2 open
    And "red team" authorises an engagement for 30 minutes
    When "red team" tries to throw the kill switch
    Then the kill stopped 0 running, purged 0 queued and closed 0 drills
    And the answer has active, reason, operator, activated_at
    And the answer's reason is "the window has closed"
    And the answer's operator is "duty officer"
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set, kill_switch_active as true
    And "red team" is refused with 409 on trying to authorise an engagement
    And "red team" is refused with 409 on trying to start an engagement run
    And "red team" is refused with 409 on trying to queue an engagement probe
    When "red team" tries to lift the kill switch
    Then the answer is 204
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set as true
    And the engagement history is:
      | action     | actor    | operator     |
      | authorized | red team | night shift  |
      | killed     | red team | duty officer |
      | lifted     | red team |              |
    And "red team" can start an engagement run
    And "red team" can authorise an engagement

  @auditor
  Scenario: A kill needs no body and can be repeated, and one lifting undoes it
    Given a server with gates 1 and 2 open
    When "red team" tries to throw the kill switch without a word
    Then the kill stopped 0 running, purged 0 queued and closed 0 drills
    When "red team" tries to throw the kill switch
    Then the kill stopped 0 running, purged 0 queued and closed 0 drills
    When "red team" tries to lift the kill switch
    Then the engagement status shows phase2_config_enabled, phase2_unlock_env_set as true
    When "red team" tries to lift the kill switch
    Then the answer is 204

  @auditor
  Scenario: Where a kill key is set, only killing and lifting need it
    Given a server with gates 1 and 2 open, and "REDTEAM_KILL_KEY=the-kill-key"
    Then "red team" can authorise an engagement
    And "red team" can revoke the engagement token
    But "red team" is refused with 403 on trying to throw the kill switch
    And "admin" is refused with 403 on trying to throw the kill switch
    When "red team" gives the kill key "another-key"
    Then "red team" is refused with 403 on trying to throw the kill switch
    When "nobody" gives the kill key "the-kill-key"
    Then "nobody" is refused with 403 on trying to throw the kill switch
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set as true
    When "admin" gives the kill key "the-kill-key"
    Then "admin" can throw the kill switch
    But "red team" is refused with 403 on trying to lift the kill switch
    When "red team" gives the kill key ""
    Then "red team" is refused with 403 on trying to lift the kill switch
    And the engagement status shows phase2_config_enabled, phase2_unlock_env_set, kill_switch_active as true
    But "admin" can lift the kill switch
    And the history never mentions "the-kill-key"

  @auditor
  Scenario: Every role may look, and senior ones may act
    Given a server with gates 1 and 2 open
    Then each role of the installation may use only these engagement controls:
      | deed                        | viewer | auditor | analyst | senior_analyst | admin |
      | read the engagement status  | x      | x       | x       | x              | x     |
      | read the engagement history | x      | x       | x       | x              | x     |
      | authorise an engagement     |        |         |         | x              | x     |
      | revoke the engagement token |        |         |         | x              | x     |
      | throw the kill switch       |        |         |         | x              | x     |
      | lift the kill switch        |        |         |         | x              | x     |

  @auditor
  Scenario: Another tenant has no hand on the controls
    Given a server with gates 1 and 2 open
    And an admin "ada" of tenant "globex"
    And "stranger" holds a key of tenant "globex" for engagements
    Then "ada" is refused with 403 on trying to read the engagement status
    And "ada" is refused with 403 on trying to authorise an engagement
    And "ada" is refused with 403 on trying to throw the kill switch
    And "stranger" is refused with 403 on trying to read the engagement history
    And "stranger" is refused with 403 on trying to throw the kill switch
    And the engagement history is empty

  Scenario: Every kind of credential can kill, for as long as it is good
    Given a server with gates 1 and 2 open
    And the built-in keys are "intake" and "built-in"
    And "service" holds a key of tenant "default" for engagements
    And an add-on "sensor" of tenant "default"
    And a senior analyst "sam" of tenant "default"
    And "sam" makes a token "script"
    And "sam" makes a token "old script"
    Then "built-in" can throw the kill switch
    And "service" can lift the kill switch
    And "service" can throw the kill switch
    And "script" can lift the kill switch
    And "old script" can throw the kill switch
    And "sam" can lift the kill switch
    And "sam" can throw the kill switch
    And "built-in" can lift the kill switch
    But "intake" is refused with 403 on trying to throw the kill switch
    And "sensor" is refused with 403 on trying to throw the kill switch
    When "admin" revokes the key "service"
    Then "service" is refused with 403 on trying to throw the kill switch
    When "sam" revokes the token "old script"
    Then "old script" is refused with 403 on trying to throw the kill switch
    When "admin" makes "sam" an analyst
    Then "sam" is refused with 403 on trying to throw the kill switch
    And "script" is refused with 403 on trying to throw the kill switch
    When "admin" makes "sam" a senior analyst
    And "sam" tries to log out
    Then "sam" is refused with 403 on trying to throw the kill switch
    When "admin" deactivates "sam"
    Then "script" is refused with 403 on trying to throw the kill switch
    When "admin" leaves out the CSRF token
    Then "admin" is refused with 403 on trying to throw the kill switch
    And the engagement history is:
      | action | actor    |
      | killed | red team |
      | lifted | service  |
      | killed | service  |
      | lifted | sam      |
      | killed | sam      |
      | lifted | sam      |
      | killed | sam      |
      | lifted | red team |
