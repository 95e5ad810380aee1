Feature: The UI is accessible
  axe-core judges each screen with all of its default rules: in the light theme on a desk's screen, and in the dark
  theme on a phone's. Screens are found by their links and dialogs by their buttons, so a new one is judged too.

  Scenario: No screen, tab or dialog of the demo breaks a rule of axe
    Given a browser at the login of the demo, which axe passes
    When axe judges every screen and dialog that the demo offers to "admin"
    Then axe has found no violation, and no screen is wider than a phone
    And axe has seen every route of the UI
    But axe objects to a button without a name
