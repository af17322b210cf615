from django import forms

LONGEST_TRIAL = 5_000


class TryForm(forms.Form):
    text = forms.CharField(
        label="Write some feedback",
        required=False,
        max_length=LONGEST_TRIAL,
        widget=forms.Textarea(attrs={"rows": 4, "autofocus": True, "autocomplete": "off"}),
    )
    name = forms.CharField(label="Swap in the name", required=False, max_length=60, initial="Jamal")
    gender = forms.ChoiceField(
        label="And the pronouns", choices=[("male", "he"), ("female", "she"), ("neutral", "they")]
    )


class CloseForm(forms.Form):
    reason = forms.CharField(
        label="What did you find?", max_length=2000, widget=forms.Textarea(attrs={"rows": 3})
    )
    normal = forms.TypedChoiceField(
        label="From now on",
        choices=[
            (0, "Keep the baseline, and alert again if this goes on"),
            (1, "Take this as the new normal"),
        ],
        coerce=lambda value: value == "1",
        initial=0,
        widget=forms.RadioSelect,
    )


class OpinionForm(forms.Form):
    item = forms.IntegerField()
    model_wrong = forms.BooleanField(required=False)


class PolicyForm(forms.Form):
    keep_days = forms.IntegerField(
        label="Days to keep a reported or sampled text",
        min_value=1,
        max_value=3650,
        help_text="It is kept masked, then erased, unless it has passed the gate into training or gold.",
    )
    report_batch = forms.IntegerField(
        label="Reported texts that start a batch",
        min_value=1,
        max_value=500,
        help_text="Similar texts are added, so that the batch can pass the gate.",
    )
    sample_percent = forms.FloatField(
        label="Percentage of served sentences to keep as a sample",
        min_value=0,
        max_value=100,
        help_text="With 0, none is kept. Linguists label the masked sample blind, as fresh gold.",
    )
    sample_batch = forms.IntegerField(label="Sampled texts in a batch", min_value=2, max_value=2000)
    retrain_after = forms.IntegerField(
        label="Mismatches that start a retrain",
        min_value=0,
        max_value=100_000,
        help_text="For table rows and recordings, any that newly pass the gate. "
        "With 0, only a person starts one. Promotion always needs a manager and an admin.",
    )
    least_events = forms.IntegerField(
        label="Fewest answers for which a rate is shown",
        min_value=30,
        max_value=100_000,
        help_text="A small company's rate may be one person's. Prevalence needs 4 times as many.",
    )


class ChannelForm(forms.Form):
    address = forms.CharField(label="Email address or webhook URL", max_length=500)


class RemoveChannelForm(forms.Form):
    channel = forms.IntegerField()
