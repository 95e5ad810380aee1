Feature: Old backups
  What one release has stored, every later release can verify, restore and read.

  Scenario Outline: A backup in an earlier release's format comes back as it was
    Given the golden backup "<backup>", whose SHA-256 is <sha256>
    And the golden backup verifies
    When a server is restored from the golden backup
    Then no event of it is parked
    And its passwords, its token and its key let their holders in
    And every recorded read gives its recorded answer
    And its object that is too long for an event reads back whole
    And a pack with its samples verifies
    And a new backup holds every blob of the golden one

    Examples:
      | backup          | sha256                                                           |
      | backup-format-1 | 43fee901b2676b887661070f3cda2e7b729e08818c3300ccddf9fd6e5a018d1a |
