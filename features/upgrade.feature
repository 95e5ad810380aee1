Feature: Upgrading from an earlier release
  What a release offered is still offered, and what it stored still opens. Each release is built from its own commit.
  An answer is still given if every field of it is there with the same value. It may have gained fields.

  # The three ways forward are one scenario, so that the release does its work once.
  Scenario Outline: What a release stored gives the same answers today
    Given the <release> release has worked on every noun, with its answers recorded
    And it has answered every read but these:
      | route                    | because                         |
      | /analyses/{id}/sample    | it is downloaded by itself      |
      | /api/audit/checkpoint    | the pack is verified against it |
      | /api/audit/export        | it is the pack                  |
      | /api/openapi.json        | it is compared by itself        |
      | /api/audit/events/stream | it is a stream                  |
      | /api/jobs/{id}/stream    | it is a stream                  |
      | /drill/{token}           | a visit is an event             |
      | /api/v1/health           | it is of the process            |
      | /healthz                 | it is of the process            |
      | /metrics                 | it is of the process            |
      | /readyz                  | it is of the process            |
    And it has written a backup and an audit pack
    When today's binary opens the release's data folder
    Then it has rebuilt the read models by itself, showing its progress, and does not at its next start
    And the release's answers are still given, of the present and of the past
    And every route, parameter and field of the release is still documented
    And the release's history is the start of today's
    And the release's logins, passwords, tokens and keys still work
    And the release's sample can still be downloaded
    And new work can be done on what the release stored
    When today's binary restores the release's backup
    Then the release's answers are still given of the past
    And the release's history is the start of today's
    And the release's sample can still be downloaded
    And today's binary verifies the release's pack, and replays it with the release's answers

    Examples:
      | release |
      | first   |

  Scenario: Every release's commands, flags and variables are still there
    Then today's help has every command, argument, flag and variable of each release
