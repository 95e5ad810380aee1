Feature: Archives of every common kind are unpacked
  A file that no step makes is a harmless note.

  Background:
    Given a feeder "lab"

  Scenario: What real programs pack comes out whole, under its own names
    Given an archive "a.7z" of "one.txt, two.txt", made by "7zz a a.7z"
    And an archive "a.zip" of "three.txt", made by "7zz a -mm=Deflate64 a.zip"
    And an archive "a.tar.gz" of "four.txt, five.txt", made by "tar -czf a.tar.gz"
    And an archive "six.txt.bz2" of "six.txt", made by "bzip2"
    And an archive "seven.txt.xz" of "seven.txt", made by "xz"
    And an archive "a.iso" of "Invoice for März.txt", made by "genisoimage -quiet -J -input-charset utf-8 -o a.iso"
    When "lab" has "a.7z, a.zip, a.tar.gz, six.txt.bz2, seven.txt.xz, a.iso" analysed
    Then the members of "a.7z" are "one.txt, two.txt"
    And the members of "a.zip" are "three.txt"
    And the members of "a.tar.gz" are "four.txt, five.txt"
    And the members of "six.txt.bz2" are "six.txt"
    And the members of "seven.txt.xz" are "seven.txt"
    And the members of "a.iso" are "Invoice for März.txt"
    And the static findings of "a.7z" read:
      | content.format               | archive |
      | content.facts.archive_format | 7z      |

  Scenario: A 7z or a RAR opens with its password, and a wrong one gives no members
    Given an archive "given.7z" of "one.txt", made by "7zz a -pviolet -mhe=on given.7z"
    And an archive "shut.7z" of "two.txt", made by "7zz a -pnobody-knows -mx=0 shut.7z"
    And a RAR "customary.rar" of "three.txt", locked with "infected"
    When "lab" uploads "given.7z" with "password=violet"
    And "lab" uploads "shut.7z" with "password=violet"
    And "lab" uploads "customary.rar" with "password=violet"
    Then the members of "given.7z" are "one.txt"
    And the members of "customary.rar" are "three.txt"
    And the members of "shut.7z" are ""
    And the analysis of "shut.7z" has intake_notes "naming encrypted, not analysed"

  Scenario: An archive that is cut short says so
    Given a sample "noise.bin" of 9000 random bytes
    And an archive "whole.tar.gz" of "first.txt, noise.bin", made by "tar -czf whole.tar.gz"
    And a copy "cut.tar.gz" of the sample "whole.tar.gz" cut in half
    When "lab" has "cut.tar.gz" analysed
    Then the members of "cut.tar.gz" are "first.txt"
    And the analysis of "cut.tar.gz" has intake_notes "Members unpacked: 1. noise.bin: damaged, not analysed."

  Scenario: A name in an unknown code page loses nothing
    Given a zip "plan.zip" of a file named in Shift-JIS, which reads "ù＼ÆΦò＼.txt" in code page 437
    When "lab" has "plan.zip" analysed
    Then the members of "plan.zip" are "ù＼ÆΦò＼.txt"
