// The built-in rules point out traits that an analyst wants to know of. Ordinary
// software has each of them now and then, so none but the self-test is alarming:
// severity stays below high, and no tag names a kind of malware.

rule Custody_Self_Test : test
{
    meta:
        description = "The harmless marker that proves that signatures and prioritising work"
        severity = "high"
    strings:
        // One character is escaped so that the server's own binary, which holds this text, does not match.
        $marker = "CUSTODY-SELF-TEST\x2dHARMLESS-MARKER"
    condition:
        $marker
}

private rule is_pe { condition: uint16(0) == 0x5a4d and uint32(uint32(0x3c)) == 0x4550 }
private rule is_elf { condition: uint32(0) == 0x464c457f }
private rule is_ole { condition: uint32be(0) == 0xd0cf11e0 }
private rule is_zip { condition: uint32be(0) == 0x504b0304 }

rule Packer_UPX : packer
{
    meta:
        description = "A program packed with UPX"
        severity = "low"
        attack = "T1027.002"
    strings:
        $section0 = "UPX0\x00"
        $section1 = "UPX1\x00"
        $magic = "UPX!"
    condition:
        (is_pe and $section0 in (0..2048) and $section1 in (0..2048)) or ((is_pe or is_elf) and $magic in (0..1024))
}

rule Packer_Protector_Section : packer
{
    meta:
        description = "A Windows program with the section name of a packer or protector"
        severity = "low"
        attack = "T1027.002"
    strings:
        $ = ".aspack\x00"
        $ = ".MPRESS1"
        $ = ".themida"
        $ = ".vmp0\x00"
        $ = ".enigma1"
        $ = ".petite\x00"
    condition:
        is_pe and for any of them : ($ in (0..2048))
}

rule Download_Cradle_PowerShell : downloader
{
    meta:
        description = "PowerShell that fetches text and runs it"
        severity = "medium"
        attack = "T1059.001"
    strings:
        $run_fetched = /(iex|invoke-expression)[ (]{1,8}(new-object [a-z.]{0,12}webclient\)\.downloadstring|iwr |irm |invoke-webrequest|invoke-restmethod)/ nocase ascii wide
        $fetch_piped = /(downloadstring\(|iwr |irm |invoke-webrequest |invoke-restmethod )[^\r\n|]{4,200}\| {0,4}(iex|invoke-expression)/ nocase ascii wide
    condition:
        any of them
}

rule Download_Cradle_Shell : downloader
{
    meta:
        description = "A download piped straight into a shell"
        severity = "low"
        attack = "T1105"
    strings:
        $ = /(curl|wget) [^\r\n|\x00]{4,200}\| {0,4}(sudo )?(\/bin\/)?(ba|da|z)?sh\b/
    condition:
        any of them
}

rule Download_By_System_Tool : downloader
{
    meta:
        description = "A Windows tool made to fetch or run something from the network"
        severity = "medium"
        attack = "T1105"
    strings:
        $ = /certutil(\.exe)? [^\r\n]{0,40}urlcache [^\r\n]{0,40}http/ nocase ascii wide
        $ = /bitsadmin(\.exe)? \/transfer [^\r\n]{0,80}http/ nocase ascii wide
        $ = /mshta(\.exe)? "?https?:/ nocase ascii wide
        $ = /regsvr32(\.exe)? [^\r\n]{0,40}\/i:"?https?:/ nocase ascii wide
    condition:
        any of them
}

rule Encoded_PowerShell : obfuscation
{
    meta:
        description = "PowerShell started with a Base64 command"
        severity = "medium"
        attack = "T1027.010"
    strings:
        $ = /powershell(\.exe)? [^\r\n]{0,100}-e(c|nc|ncodedcommand)? [a-z0-9+\/]{40}/ nocase ascii wide
    condition:
        any of them
}

rule Reverse_Shell_One_Liner : shell
{
    meta:
        description = "A command that ties a shell to a network connection"
        severity = "medium"
        attack = "T1059.004"
    strings:
        $line_bash = /sh -i {0,4}>& {0,4}\/dev\/(tcp|udp)\//
        $line_netcat = /(nc|ncat|netcat) [^\r\n\x00]{0,60}-[ec] (\/bin\/(ba)?sh|cmd\.exe)/
        $line_fifo = /sh -i 2>&1 {0,4}\| {0,4}nc /
        $line_socat = /socat [^\r\n\x00]{0,80}exec:["']?(\/bin\/)?(ba)?sh/ nocase
        $python_dup = /dup2\(\w{1,20}\.fileno\(\), ?0\)/
        $python_connect = ".connect(("
        $python_shell = /\/bin\/(ba)?sh/
    condition:
        any of ($line_*) or (filesize < 16KB and all of ($python_*))
}

rule Ransom_Note_Phrasing : extortion
{
    meta:
        description = "Says that files were encrypted, and how to pay"
        severity = "medium"
        attack = "T1486"
    strings:
        $claim = /files (have been|are|were) encrypted/ nocase ascii wide
        $pay_coin = "bitcoin" nocase ascii wide
        $pay_monero = "monero" nocase ascii wide
        $pay_onion = ".onion" nocase ascii wide
        $pay_ransom = "ransom" nocase fullword ascii wide
    condition:
        $claim and any of ($pay_*)
}

rule Recovery_Inhibited : impact
{
    meta:
        description = "Commands that delete Windows backups or turn recovery off"
        severity = "medium"
        attack = "T1490"
    strings:
        $ = /vssadmin(\.exe)? delete shadows/ nocase ascii wide
        $ = /wbadmin(\.exe)? delete catalog/ nocase ascii wide
        $ = "shadowcopy delete" nocase ascii wide
        $ = "recoveryenabled no" nocase ascii wide
    condition:
        any of them
}

rule Credential_Dump_Strings : credentials
{
    meta:
        description = "Commands that read Windows credentials from memory or the registry"
        severity = "medium"
        attack = "T1003"
    strings:
        $ = "sekurlsa::" nocase ascii wide
        $ = "lsadump::" nocase ascii wide
        $ = /comsvcs(\.dll)?[, ]{1,3}minidump/ nocase ascii wide
        $ = /save hklm\\(sam|security)/ nocase ascii wide
        $ = "-ma lsass" nocase ascii wide
    condition:
        any of them
}

rule Miner_Pool_Address : miner
{
    meta:
        description = "The address of a mining pool"
        severity = "medium"
        attack = "T1496"
    strings:
        $ = /stratum\+(tcp|ssl):\/\/[a-z0-9]/ ascii wide
    condition:
        any of them
}

rule Office_Macros : document
{
    meta:
        description = "An Office document that holds VBA macros"
        severity = "low"
        attack = "T1059.005"
    strings:
        $stream = "_VBA_PROJECT" wide
        $part = /(word|xl|ppt)\/vbaProject\.bin/
    condition:
        (is_ole and $stream) or (is_zip and $part)
}

rule Office_Macro_Runs_On_Open : document
{
    meta:
        description = "A macro that runs when its document opens, and can start a program"
        severity = "medium"
        attack = "T1204.002"
    strings:
        $open = /(Auto_?Open|Document_Open|Workbook_Open)/ nocase
        $run = /(WScript\.Shell|ShellExecute|URLDownloadToFile)/ nocase
    condition:
        not is_pe and not is_elf and all of them
}

rule PDF_Active_Content : document
{
    meta:
        description = "A PDF that runs a script when opened, or starts a program"
        severity = "low"
        attack = "T1204.002"
    strings:
        $header = "%PDF-"
        $open = "/OpenAction"
        $script = "/JavaScript"
        $launch = /\/S ?\/Launch/
    condition:
        $header in (0..1024) and not is_pe and not is_elf and (($open and $script) or $launch)
}
