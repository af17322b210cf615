"""A highlight's id. It carries all that feedback needs, signed, so that serving has nothing to store."""

import secrets
from dataclasses import astuple, dataclass

from django.core import signing
from django.utils.crypto import salted_hmac

from catalog.models import ModelVersion
from engine.errors import BadInput


def seal(*parts: object) -> str:
    """A keyed hash. Without the workspace's secret key, no guess at a text can be checked against it."""
    return salted_hmac("monitoring.seal", ascii(parts), algorithm="sha256").hexdigest()[:32]


@dataclass(frozen=True)
class Ticket:
    question: int
    model: str
    company: str
    nonce: str
    proof: str

    def is_for(self, sentence: str) -> bool:
        return self.proof == _proof(self.nonce, sentence)


def _proof(nonce: str, sentence: str) -> str:
    return seal(nonce, sentence.split())[:12]


def _signer(project_id: int) -> signing.Signer:
    return signing.Signer(salt=f"monitoring.highlight:{project_id}", sep=".")


def issue(version: ModelVersion, company: str, sentence: str) -> str:
    nonce, question = secrets.token_urlsafe(12), version.question
    ticket = Ticket(question.pk, str(version.number), company, nonce, _proof(nonce, sentence))
    return _signer(question.project_id).sign_object(astuple(ticket))


def read(project_id: int, highlight_id: str) -> Ticket:
    try:
        return Ticket(*_signer(project_id).unsign_object(highlight_id))
    except signing.BadSignature:
        raise BadInput(
            "That is not the id of a highlight in this project. Send it as it was given."
        ) from None
