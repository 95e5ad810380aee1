"""Prints what pefile finds in each file named, as JSON in the shape of a static report."""

import json
import sys
import time

import pefile


def by_library(libraries):
    imports = {}
    for library in libraries:
        names = [i.name.decode() if i.name else f"ord{i.ordinal}" for i in library.imports]
        imports.setdefault(library.dll.decode(), []).extend(names)
    return imports


def report(path):
    pe = pefile.PE(path, fast_load=True)
    directories = ("IMPORT", "EXPORT", "DELAY_IMPORT")
    pe.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_" + d] for d in directories])
    delayed = getattr(pe, "DIRECTORY_ENTRY_DELAY_IMPORT", [])
    stamp = pe.FILE_HEADER.TimeDateStamp
    exports = pe.DIRECTORY_ENTRY_EXPORT.symbols if hasattr(pe, "DIRECTORY_ENTRY_EXPORT") else []
    return {
        "file_format": "pe64" if pe.PE_TYPE == pefile.OPTIONAL_HEADER_MAGIC_PE_PLUS else "pe32",
        "architecture": {0x14C: "x86", 0x8664: "x86_64", 0xAA64: "arm64"}[pe.FILE_HEADER.Machine],
        "entry_point": pe.OPTIONAL_HEADER.AddressOfEntryPoint,
        "imphash": pe.get_imphash(),
        "compile_time": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(stamp)) if stamp else "",
        "subsystem": {0: "unknown", 2: "windows_gui", 3: "windows_console"}[pe.OPTIONAL_HEADER.Subsystem],
        "imports": by_library(getattr(pe, "DIRECTORY_ENTRY_IMPORT", []) + delayed),
        "delay_imports": by_library(delayed) or None,
        "exports": [e.name.decode() for e in exports if e.name],
        "sections": [
            {
                "name": s.Name.rstrip(b"\0").decode(),
                "vsize": s.Misc_VirtualSize,
                "rsize": s.SizeOfRawData,
                "entropy": s.get_entropy(),
                "flags": [f for f in ("read", "write", "execute") if getattr(s, "IMAGE_SCN_MEM_" + f.upper())],
            }
            for s in pe.sections
        ],
    }


json.dump({path: report(path) for path in sys.argv[1:]}, sys.stdout)
