from typing import Any

from django import forms

from lanes.forms.fields import Text, tick
from lanes.models import ForgeLink
from ledger.actors import Refusal


class LinkForm(forms.Form):
    kind = forms.ChoiceField(label="Forge", choices=ForgeLink.Kind.choices)
    url = Text(
        "Repository",
        "Its page, or its clone address.",
        example="https://github.com/owner/name",
        required=True,
    )
    api_url = Text("API address", "Left empty, it follows from the repository's address.")
    lands_by_pull_request = tick(
        "Land by pull request",
        "An approval pushes the commit and opens a pull request. Sentinel merges that once its "
        "checks are green and the tree that would land has been tested.",
    )

    def clean(self) -> dict[str, Any]:
        from lanes.forge.addresses import api_url, repository_url

        values, field = self.cleaned_data, "url"
        try:
            if not self.errors:
                values["url"], field = repository_url(values["kind"], values["url"]), "api_url"
                values["api_url"] = api_url(values["kind"], values["url"], values["api_url"])
        except Refusal as refusal:
            self.add_error(field, str(refusal))
        return values


class ImportForm(forms.Form):
    issues = Text(
        "Issues", "Numbers or addresses, separated by spaces or commas.", rows=3, example="#12 #15"
    )
    label = Text("Label", "Every open issue that has it.", example="ready", is_code=False)
