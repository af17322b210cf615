from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.password_validation import validate_password

from accounts.models import Role

ROLE_DUTIES = {
    Role.LINGUIST: "labels, blind",
    Role.LEAD: "labels, and rules on disagreements",
    Role.MANAGER: "decides findings and signs models off",
    Role.ADMIN: "invites, uploads, trains and promotes",
    Role.REVIEWER: "reads the evidence",
}


class LoginForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That email address and password do not match an account.",
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, label_suffix="", **kwargs)


class PasswordForm(forms.Form):
    password = forms.CharField(
        strip=False,
        max_length=200,
        validators=[validate_password],
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text="At least 10 characters.",
    )


class SignUpForm(PasswordForm):
    name = forms.CharField(label="Your name", max_length=100)
    email = forms.EmailField(max_length=254, help_text="You sign in with it. Evenhand sends no mail.")
    field_order = ["name", "email", "password"]


class ProjectForm(forms.Form):
    name = forms.CharField(label="Project name", max_length=100, help_text="Such as Performance reviews.")


class InviteForm(forms.Form):
    note = forms.CharField(label="Who is it for?", max_length=100, required=False)
    roles = forms.MultipleChoiceField(
        choices=[(role, f"{role.label}: {duty}") for role, duty in ROLE_DUTIES.items()],
        widget=forms.CheckboxSelectMultiple,
        error_messages={"required": "Choose at least one role."},
    )


class RolesForm(forms.Form):
    roles = forms.MultipleChoiceField(choices=Role.choices, required=False)


class StandardsForm(forms.Form):
    kappa_threshold = forms.FloatField(
        label="Kappa must be above", min_value=0, max_value=0.99, help_text="The usual threshold is 0.70."
    )
    min_items = forms.IntegerField(
        label="On at least this many items",
        min_value=2,
        max_value=100_000,
        help_text="With two or more raters.",
    )
    rate_margin = forms.FloatField(
        label="Margin for flag rate and accuracy",
        min_value=0.1,
        max_value=20,
        help_text="In percentage points. Parity means that every gap between groups is surely smaller.",
    )
    error_margin = forms.FloatField(
        label="Margin for wrong flags and misses",
        min_value=0.1,
        max_value=20,
        help_text="In percentage points.",
    )


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=2000)
