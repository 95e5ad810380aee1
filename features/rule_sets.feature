Feature: Rule sets
  A folder of Sigma rules is loaded by one command, and loading it again changes only what has changed.

  Background:
    Given a senior analyst "sam"
    And a rule set with:
      | file                 | id  | title | level    |
      | linux/curl.yml       | a-1 | Curl  | high     |
      | linux/deep/wget.YAML | a-2 | Wget  | critical |
      | no-id.yml            |     | Ncat  |          |

  Scenario: A second sync changes nothing, and a later one follows the files
    Given the rule set also holds a README, a workflow and a file of settings
    When "sam" syncs the rule set with "--promote"
    Then the sync prints "3 created, 0 updated, 0 unchanged, 0 failed; 3 promoted"
    When "sam" syncs the rule set with "--promote"
    Then the sync prints "0 created, 0 updated, 3 unchanged, 0 failed; 0 promoted"
    And "sam" has these rules:
      | name | severity | description | status | version | active_version |
      | Curl | high     | Finds Curl  | active | 1       | 1              |
      | Ncat | medium   | Finds Ncat  | active | 1       | 1              |
      | Wget | critical | Finds Wget  | active | 1       | 1              |
    When "sam" asks of the rule "Curl": PATCH '{"severity": "low"}'
    And "sam" asks of the rule "Wget": POST /disable
    And "sam" asks of the rule "Ncat": DELETE
    And a rule set with:
      | file      | id  | title  | level |
      | moved.yml | A-1 | Curl 2 | high  |
      | wget.yml  | a-2 | Wget   | low   |
      | no-id.yml |     | Ncat   |       |
    And "sam" syncs the rule set with "--promote"
    Then the sync prints "1 created, 2 updated, 0 unchanged, 0 failed; 2 promoted"
    When "sam" asks of the rule "Curl 2": POST /promote '{"version": 1}'
    And "sam" syncs the rule set with "--promote"
    Then the sync prints "0 created, 0 updated, 3 unchanged, 0 failed; 0 promoted"
    And "sam" has these rules:
      | name   | severity | status   | version | active_version |
      | Curl 2 | low      | active   | 3       | 1              |
      | Ncat   | medium   | active   | 1       | 1              |
      | Wget   | low      | disabled | 2       | null           |

  Scenario: The same rules are the same however they are packed or were saved
    Given "sam" saves "linux/curl.yml" by hand, as "Mine"
    Then "sam" has these rules:
      | name | severity | description |
      | Mine | high     | Finds Curl  |
    And an import by "sam" as a tar.gz gives '{"created": 2, "unchanged": 1, "failed": 0, "promoted": 0}'
    And an import by "sam" as a zip from Windows gives '{"created": 0, "updated": 0, "unchanged": 3, "failed": 0}'

  Scenario: An imported rule counts its hits on logs
    Given "sam" syncs the rule set with "--promote"
    When "sam" logs a Linux process "/usr/bin/wget"
    Then "sam" has these rules:
      | name | hit_count |
      | Curl | 0         |
      | Ncat | 0         |
      | Wget | 1         |

  Scenario: A bad file is named, and does not stop the others
    Given the rule set also holds a rule without a condition, a copy of a rule and a rule of 600 KiB
    When "sam" syncs the rule set
    Then the sync ends with 3, complaining:
      | broken.yml:2: detection needs a condition              |
      | second.yml: it has the same id as linux/curl.yml       |
      | huge.yml: body is larger than the limit of 512 KiB     |
    And the sync prints "3 created, 0 updated, 0 unchanged, 3 failed; 0 promoted"

  Scenario: An import has no more rights than its sender
    Given an analyst "ana"
    And a viewer "vic"
    And a senior analyst "eve" of tenant "globex"
    And an import by "sam" as a zip gives '{"created": 3}'
    And a rule set with:
      | file     | id  | title | level |
      | curl.yml | a-1 | Curl  | low   |
      | new.yml  | a-3 | Socat | low   |
    Then an import by "ana" as a zip gives '{"created": 1, "updated": 0, "failed": 1}'
    And an import by "eve" as a zip gives '{"created": 2}'
    And "ana" is refused with 403 on trying to import and promote the rule set
    And "vic" is refused with 403 on trying to import the rule set

  Scenario: An archive that cannot be taken whole is refused at once
    Then these imports by "sam" are refused:
      | body                       | status | naming     |
      | a rule that is not packed  | 422    | tar.gz     |
      | a tar.gz that is cut short | 422    | cut short  |
      | a zip that is cut short    | 422    | cut short  |
      | a zip without rules        | 422    | .yml       |
      | 65 MiB of zeros in a zip   | 413    | 64 MiB     |
      | 20,001 rules in a tar.gz   | 413    | 20000      |

  Scenario: An import whose process dies counts each rule once
    Given a server of its own
    And a senior analyst "sue" of tenant "fresh"
    And a rule set of 600 rules
    When an import by "sue" is part done
    And the server is killed
    And the server is started again
    Then the import by "sue" ends with '{"created": 600, "updated": 0, "unchanged": 0, "promoted": 600}'

  @corpus
  Scenario: Published rules load whole
    Given the published Sigma rules for Linux as a rule set
    When "sam" syncs the rule set with "--promote"
    Then the sync prints "43 created, 0 updated, 0 unchanged, 0 failed; 43 promoted"
    When "sam" syncs the rule set with "--promote"
    Then the sync prints "0 created, 0 updated, 43 unchanged, 0 failed; 0 promoted"
