Feature: YARA is a rule engine, whose rules scan samples

  Background:
    Given the signature scanner is installed
    And a senior analyst "sam"
    And a sample "first.txt" that says "quince and medlar"
    And a sample "second.txt" that says "only quince"
    And a sample "plain.txt" that says "no fruit at all"

  Scenario: A rule is tried on stored samples, and once promoted scans its tenant's new ones
    Given a senior analyst "eve" of tenant "globex"
    And "sam" writes the yara rule "Fruit":
      """
      rule Quince : demo { meta: severity = "high" strings: $a = "quince" condition: $a }
      rule Medlar { strings: $a = "medlar" condition: $a }
      """
    And "sam" has "first.txt, plain.txt" analysed
    And "eve" has "second.txt" analysed
    Then the analysis of "first.txt" has yara_matches "[]"
    And a test by "sam" of the YARA rule "Fruit" on "first.txt" ends with:
      | result.matched        | true     |
      | result.matches.0.rule | Quince   |
      | result.matches.0.tags | ["demo"] |
      | result.matches.1.rule | Medlar   |
    And a test by "sam" of the YARA rule "Fruit" on "plain.txt" ends with:
      | result.matched | false |
      | result.matches | []    |
    And a hunt by "sam" with the YARA rule "Fruit" ends with:
      | result.samples_scanned    | 2           |
      | result.hit_count          | 2           |
      | result.hits.0.analysis_id | {first.txt} |
      | result.hits.0.rule        | Medlar      |
      | result.hits.1.rule        | Quince      |
    When "sam" asks for a test of the YARA rule "Fruit" on "second.txt"
    Then it is refused with 404

    When "sam" promotes the rule
    And "sam" edits the rule with '{"body": "rule Draft { condition: true }"}'
    And "eve" uploads "first.txt"
    Then the upload is queued
    When "sam" uploads "second.txt"
    Then the upload is prioritized at priority 2
    And the analysis of "second.txt" becomes completed
    And the analysis of "second.txt" reads:
      | yara_matches             | ["Quince"] |
      | stages.signatures.status | done       |
    And the hits that "sam" sees of the YARA rule "Fruit" read:
      | total                | 1            |
      | items.0.analysis_id  | {second.txt} |
      | items.0.rule_version | 1            |
    And the rule reads '{"hit_count": 1, "last_failure": null}'

    When "sam" asks of the rule "Fruit": POST /disable
    And "sam" has "first.txt" analysed with "force=1"
    Then the analysis of "first.txt" has yara_matches "[]"

  Scenario: A rule that cannot run says why
    When "sam" writes the yara rule "Reaching":
      """
      // It is saved by hand, so it has no other files.
      include "other.yar"
      """
    Then the rule reads '{"diagnostics": [{"line": 2, "message": "an include reaches only the files of the same import"}]}'
    When "sam" promotes the rule
    Then it is refused with 422
    When "sam" asks of the rule "Reaching": POST /test '{"fixture": []}'
    Then it is refused with 422, naming "analysis_id"

  Scenario: A rule set holds YARA files, which include only each other
    Given a rule set of the files:
      | main.yar        | include "lib/words.inc" rule Main { condition: has_quince }       |
      | lib/words.inc   | private rule has_quince { strings: $a = "quince" condition: $a }  |
      | medlar.rule     | rule Medlar { strings: $a = "medlar" condition: $a }              |
      | never.RULES     | rule Never { condition: false }                                   |
      | snort.rules     | alert tcp any any -> any any (msg:"not for this engine"; sid:1;)  |
      | outside.yar     | include "../elsewhere.yar"                                        |
      | undefined.yara  | rule Undefined { condition: nothing }                             |
    When "sam" syncs the rule set with "--promote"
    Then the sync ends with 3, complaining:
      | outside.yar:1: cannot include "../elsewhere.yar": it is not a file of this import |
      | undefined.yara:1: rule "Undefined": undefined identifier "nothing"                |
    And the sync prints "3 created, 0 updated, 0 unchanged, 2 failed; 3 promoted"
    And an import by "sam" as a zip from Windows gives '{"created": 0, "updated": 0, "unchanged": 3, "failed": 2}'
    When "sam" has "first.txt" analysed
    Then the analysis of "first.txt" reads:
      | yara_matches | ["Main","Medlar"] |

  Scenario: An endless rule fails alone, and the sample does not look scanned
    Given a sample server started with "--rule-timeout 2s"
    And "admin" writes the yara rule "Endless":
      """
      rule Endless { condition: for all i in (0..100000000000) : (i >= 0) }
      """
    And "admin" promotes the rule
    And "admin" writes the yara rule "Fruit":
      """
      rule Quince { strings: $a = "quince" condition: $a }
      """
    And "admin" promotes the rule
    When "admin" has "first.txt" analysed
    Then the analysis of "first.txt" reads:
      | yara_matches             | ["Quince"]       |
      | stages.signatures.status | failed           |
      | stages.signatures.reason | naming "Endless" |
    And a hunt by "admin" with the YARA rule "Endless" ends with:
      | status | failed                |
      | error  | naming --rule-timeout |
