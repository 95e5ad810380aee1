"""Prints what pefile finds in each file named, as JSON in the shape of a static report."""

import json
import sys

import pefile


def report(path):
    pe = pefile.PE(path, fast_load=True)
    pe.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_" + d] for d in ("IMPORT", "EXPORT")])
    imports = {}
    for library in getattr(pe, "DIRECTORY_ENTRY_IMPORT", []):
        names = [i.name.decode() if i.name else f"ord{i.ordinal}" for i in library.imports]
        imports.setdefault(library.dll.decode(), []).extend(names)
    exports = pe.DIRECTORY_ENTRY_EXPORT.symbols if hasattr(pe, "DIRECTORY_ENTRY_EXPORT") else []
    return {
        "file_format": "pe64" if pe.PE_TYPE == pefile.OPTIONAL_HEADER_MAGIC_PE_PLUS else "pe32",
        "architecture": {0x14C: "x86", 0x8664: "x86_64", 0xAA64: "arm64"}[pe.FILE_HEADER.Machine],
        "entry_point": pe.OPTIONAL_HEADER.AddressOfEntryPoint,
        "imphash": pe.get_imphash(),
        "imports": imports,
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
