Feature: Input as people really send it
  What editors, shells and spreadsheets do to a file changes nothing.

  Background:
    Given an analyst "ana"

  Scenario Outline: JSON is read however it was saved
    Given an indicator named "Zażółć 雀 🐦"
    And it is saved <how>
    When "ana" sends it
    Then the receipt has no warning
    And it reads back as sent
    When "ana" asks for an investigation titled "Zażółć 雀 🐦" in a file saved <how>
    Then the answer's title is "Zażółć 雀 🐦"

    Examples:
      | how                            |
      | with CRLF                      |
      | between blank lines            |
      | with CRLF, as UTF-8 with a BOM |
      | with CRLF, as UTF-16           |
      | as big-endian UTF-16           |

  Scenario: A bundle is read compressed, whether or not the sender says so
    Given an indicator named "Zażółć 雀 🐦"
    And it is saved as UTF-16, compressed
    When "ana" sends it
    Then it reads back as sent
    Given an indicator
    And it is saved compressed
    And "ana" says that bodies are compressed
    When "ana" sends it
    Then it reads back as sent

  Scenario: A bundle in the Windows codepage is read, with a warning
    Given an indicator named "Café “Müller” – €5"
    And it is saved in the Windows codepage
    When "ana" sends it
    Then the receipt warns "not_utf8"
    And it reads back as sent

  Scenario Outline: JSON is read under any label
    Given "ana" labels bodies as "<label>"
    When "ana" sends an indicator
    Then it reads back as sent
    When "ana" asks for an investigation titled "Nightjar" in a file saved as it is
    Then the answer is 201

    Examples:
      | label                             |
      |                                   |
      | application/x-www-form-urlencoded |
      | text/plain; charset=iso-8859-1    |

  Scenario: Letter case and padding do not matter in ids and enumerations
    Given "ana" opens the investigation "Nightjar"
    When "ana" moves the investigation to " In_Progress "
    Then the investigation's status is "in_progress"
    And "ana" lists the investigations "Nightjar" with "status=+IN_PROGRESS"
    And "ana" can read the investigation by its id in capitals, padded
    And "admin" can make a key with a ceiling of TLP:Amber

  Scenario: Typed text with NUL or invalid UTF-8 is refused
    When "ana" tries to open an investigation with a NUL in its title
    Then it is refused with 422, naming "title"
    When "ana" tries to open an investigation with invalid UTF-8 in its title
    Then it is refused with 422, naming "UTF-8"
    When "ana" tries to search the workspace for a NUL
    Then it is refused with 422, naming "q"
    And "ana" lists the investigations ""

  Scenario: Text stays text
    When "ana" opens the investigation "100% <b>O'Brien</b>'); DROP TABLE investigation; --"
    And "ana" opens the investigation "100 others"
    Then "ana" lists the investigations "100% <b>O'Brien</b>'); DROP TABLE investigation; --" with "q=O%27Brien"
    And "ana" lists the investigations "" with "q=1_0"
