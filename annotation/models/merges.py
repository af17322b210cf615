from django.db import models

from accounts.evidence import Evidence
from annotation.models.batches import Gate


class Carry(Evidence):
    """`gate` began with the labels of `source`, on a scale with some of their levels merged."""

    gate = models.OneToOneField(Gate, models.PROTECT, related_name="+")
    source = models.OneToOneField(Gate, models.PROTECT, related_name="carried")

    @classmethod
    def first_of(cls, gate_id: int) -> int:
        """The id of the gate in which a gate's labels were first given."""
        carry = cls.objects.filter(gate=gate_id).first()
        return cls.first_of(carry.source_id) if carry else gate_id
