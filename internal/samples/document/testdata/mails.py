"""Prints the subject of each mail and the SHA-256 of its attachments, as Python's email package reads them."""

import email
import email.policy
import hashlib
import json
import sys


def attachments(part):
    if part.get_content_maintype() == "message":
        return  # Python parses an attached mail, and keeps no bytes to hash
    if part.is_multipart():
        for inner in part.get_payload():
            yield from attachments(inner)
    elif part.get_filename() or part.is_attachment() or part.get_content_maintype() not in ("text", "multipart"):
        if content := part.get_payload(decode=True):
            yield hashlib.sha256(content).hexdigest()


def read(path):
    with open(path, "rb") as file:
        mail = email.message_from_bytes(file.read(), policy=email.policy.default)
    return {"subject": str(mail.get("subject", "")).strip(), "attachments": list(attachments(mail))}


json.dump({path: read(path) for path in sys.argv[1:]}, sys.stdout)
