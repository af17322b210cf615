from django import forms


class SignOffForm(forms.Form):
    decision = forms.ChoiceField(choices=[("approve", "Approve"), ("send_back", "Send back")])
    seen = forms.CharField(max_length=64)
    reason = forms.CharField(required=False, max_length=2000, widget=forms.Textarea(attrs={"rows": 3}))
    review_on = forms.DateField(
        label="Review it again on",
        required=False,
        widget=forms.DateInput(attrs={"type": "date"}),
        help_text="Needed to approve it by exception. The approval lapses on that day.",
    )
