Feature: The UI is accessible
  axe-core judges each screen with all of its default rules: in the light theme on a desk's screen, and in the dark
  theme on a phone's. Screens are found by their links and dialogs by their buttons, so a new one is judged too.

  Scenario: No screen of the demo's tour breaks a rule of axe
    Given a browser at the login of the demo, which axe passes
    When axe judges the screens that the demo's tour shows to "admin"
    Then axe has found no violation, and no screen is wider than a phone
    But axe objects to a button without a name

  @soak
  Scenario: No screen, tab or dialog of the demo breaks a rule of axe
    Given a browser at the login of the demo, which axe passes
    When axe judges every screen and dialog that the demo offers to "admin", but for those of alerts
    Then axe has found no violation, and no screen is wider than a phone
    And axe has seen every route of the rest

  Scenario: No screen or dialog of alerts breaks a rule of axe
    Given a server that may call the feed server
    And an admin "boss"
    And "boss" receives:
      | name     | holds                                    |
      | Nightjar | [domain-name:value = 'nightjar.example'] |
    When axe judges every screen and dialog of alerts, logs, sweeps, SIEMs and webhooks that "boss" is offered
    Then axe has found no violation, and no screen is wider than a phone
    And axe has seen every route of those
