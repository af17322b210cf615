from typing import Any

from django import forms

from accounts.permissions import Permission
from api.actions import PER_MINUTE
from api.models import NEEDS, Token


class TokenForm(forms.Form):
    name = forms.CharField(label="What will use it?", max_length=100, help_text="Such as the review editor.")
    purpose = forms.ChoiceField(widget=forms.RadioSelect)
    per_minute = forms.IntegerField(
        label="Requests a minute", min_value=1, max_value=1_000_000, initial=PER_MINUTE
    )

    def __init__(self, *args: Any, held: set[Permission], **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        choices = [choice for choice in Token.Purpose.choices if NEEDS[choice[0]] in held]
        self.fields["purpose"].choices = choices  # type: ignore[attr-defined]
        if Permission.ADMINISTER not in held:
            del self.fields["per_minute"]
