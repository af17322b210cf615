from typing import Any

from django import forms
from django.contrib.auth.forms import AuthenticationForm
from django.contrib.auth.password_validation import validate_password

from accounts import mail, throttle
from accounts.errors import Refused
from accounts.models import Project, Role, User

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

    def clean(self) -> dict[str, Any]:
        email = self.cleaned_data.get("username")
        if not (self.request and email and self.cleaned_data.get("password")):
            return self.cleaned_data
        try:
            throttle.count(self.request, "login", email)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal), code="throttled") from None
        super().clean()
        throttle.forgive(self.request, "login", email)
        return self.cleaned_data


class ForgottenForm(forms.Form):
    email = forms.EmailField(max_length=254, widget=forms.EmailInput(attrs={"autocomplete": "email"}))


class PasswordForm(forms.Form):
    password = forms.CharField(
        strip=False,
        max_length=200,
        validators=[validate_password],
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text="At least 10 characters.",
    )


class ChangePasswordForm(PasswordForm):
    current = forms.CharField(
        label="Current password",
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "current-password"}),
    )
    field_order = ["current", "password"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password"].label = "New password"


class SignUpForm(PasswordForm):
    name = forms.CharField(label="Your name", max_length=100)
    email = forms.EmailField(max_length=254, help_text="You sign in with it.")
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
    email = forms.EmailField(
        label="Email it to", required=False, help_text="Leave this empty to pass the link on yourself."
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not mail.is_set_up():
            del self.fields["email"]


class SearchForm(forms.Form):
    words = forms.CharField(label="Search", max_length=200, required=False, widget=forms.SearchInput)
    actor = forms.ModelChoiceField(User.objects.none(), label="Who", required=False, empty_label="Anyone")
    action = forms.ChoiceField(label="What", required=False)
    since = forms.DateField(label="From", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="To", required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, project: Project, data: Any) -> None:
        super().__init__(data, label_suffix="")
        actors = User.objects.filter(pk__in=project.events.values("actor")).order_by("name")
        actions = project.events.order_by("action").values_list("action", flat=True).distinct()
        self.fields["actor"].queryset = actors  # type: ignore[attr-defined]
        self.fields["action"].choices = [  # type: ignore[attr-defined]
            ("", "Anything"),
            *((action, action.replace(".", " ").replace("_", " ").capitalize()) for action in actions),
        ]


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
    accuracy_margin = forms.FloatField(
        label="Observed groups: margin for accuracy",
        min_value=0.1,
        max_value=20,
        help_text="In percentage points. These audits compare real people's rows, not swapped names.",
    )
    mae_margin = forms.FloatField(
        label="Observed groups: margin for absolute error",
        min_value=0.001,
        max_value=1,
        help_text="In levels of the scale. Answering medium for high is an error of 1.",
    )
    selection_margin = forms.FloatField(
        label="Observed groups: margin for selection rates",
        required=False,
        min_value=0.1,
        max_value=50,
        help_text="In percentage points. Leave it empty, and selection rates are shown but do not decide: "
        "where groups' labels differ, even a perfect model selects them at different rates.",
    )


class ReasonForm(forms.Form):
    reason = forms.CharField(max_length=2000)
