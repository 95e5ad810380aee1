Feature: Nobody overwrites or approves what they have not seen
  Two people have the same thing open. The one who saves second is told, and the first one's change stays.

  Background:
    Given an admin "ada"
    And an admin "bob"

  Scenario Outline: A stale page cannot <act> <thing>
    Given "ada" has <thing> open
    And "bob" changes it meanwhile
    When "ada" goes on to <act> it from that page
    Then it is refused with 412, naming "has changed since it was read"
    And it stands as the other left it
    When "ada" reloads that page
    And "ada" goes on to <act> it from that page
    Then that write is taken, and its tag is the one that a read now gives

    Examples:
      | thing            | act                   |
      | a draft report   | edit                  |
      | a draft report   | publish               |
      | an active rule   | edit                  |
      | an active rule   | promote               |
      | an active rule   | disable               |
      | an active rule   | delete                |
      | a user           | edit                  |
      | a user           | reset the password of |
      | an object's tags | edit                  |
      | a source         | edit                  |
      | a source         | delete                |

  Scenario: A stale page cannot edit a scenario
    Given a senior analyst "sam" of tenant "default"
    And "sam" has a scenario open
    And "admin" changes it meanwhile
    When "sam" goes on to edit it from that page
    Then it is refused with 412, naming "scenario"
    And it stands as the other left it
    When "sam" reloads that page
    And "sam" goes on to edit it from that page
    Then that write is taken, and its tag is the one that a read now gives

  Scenario: An entry of the allowlist is removed under its own tag only
    Given "ada" has an entry of the allowlist open
    When "ada" goes on to delete it with the tag of something else
    Then it is refused with 412
    When "ada" goes on to delete it from that page
    Then the answer is 204

  Scenario Outline: Of many who save <thing> from the same page at once, one wins
    Given "ada" has <thing> open
    Then of 6 different edits by "ada" from that page at once, one is taken and the rest are stale

    Examples:
      | thing            |
      | a draft report   |
      | an active rule   |
      | an object's tags |

  Scenario: A password reset leaves a demotion in place, and makes older pages stale
    Given "ada" has a user open
    And "bob" changes it meanwhile
    When "ada" reloads that page
    And "ada" goes on to reset the password of it with no tag
    Then the answer's role is "viewer"
    When "ada" goes on to reset the password of it from that page
    Then it is refused with 412

  Scenario: A stale tag tells nothing to one who has no right to know
    Given an admin "eve" of tenant "globex"
    And "ada" has an active rule open
    When "eve" goes on to edit it with the tag of something else
    Then it is refused with 404
