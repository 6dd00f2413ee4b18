"""Signed JSON. Whoever can write to the broker, but lacks the key, can say nothing that counts."""

import base64
import hmac
import json
import os
from dataclasses import dataclass, field
from typing import Any

from cryptography.fernet import Fernet

Message = dict[str, Any]


class BadSealError(Exception):
    pass


@dataclass(frozen=True)
class Seal:
    """The purpose is signed too, so a message for one job or worker is no use for another."""

    key: str = field(repr=False)

    def sign(self, purpose: str, message: Message) -> str:
        body = json.dumps(message)
        return f"{self.signature(purpose, body.encode()).decode()} {body}"

    def verify(self, purpose: str, signed: bytes) -> Message:
        signature, _, body = signed.partition(b" ")
        if not hmac.compare_digest(signature, self.signature(purpose, body)):
            raise BadSealError
        message: Message = json.loads(body)
        return message

    def encrypt(self, message: Message) -> str:
        return self.cipher.encrypt(json.dumps(message).encode()).decode()

    def decrypt(self, text: str) -> Message:
        message: Message = json.loads(self.cipher.decrypt(text))
        return message

    def signature(self, purpose: str, body: bytes) -> bytes:
        return hmac.digest(self.key_for(f"sign {purpose}"), body, "sha256").hex().encode()

    @property
    def cipher(self) -> Fernet:
        return Fernet(base64.urlsafe_b64encode(self.key_for("encrypt")))

    def key_for(self, use: str) -> bytes:
        return hmac.digest(os.fsencode(self.key), use.encode(), "sha256")
