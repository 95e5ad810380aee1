Feature: The Debian package
  The package says what it needs, and what it holds is enough to serve.

  Scenario: A plain user serves from the unpacked package
    Given the Debian package, unpacked
    Then it has the checkout's version, which dpkg accepts
    And its control file says:
      | field      | holds              |
      | Package    | custody            |
      | Depends    | postgresql (>= 14) |
      | Depends    | yara               |
      | Depends    | swi-prolog-core    |
      | Suggests   | runsc              |
      | Maintainer | example.invalid    |
    And its unit runs its binary as "custody", with the state in "/var/lib/custody"
    And the unit's settings are a configuration file that only root reads
    And it holds the documentation
    When a plain user serves with the package's binary
    And a bundle of 3 indicators
    And "admin" sends it
    Then "admin" finds 3 objects in the workspace
