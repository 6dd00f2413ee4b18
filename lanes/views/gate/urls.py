from django.urls import path

from lanes.views.gate import autonomy, freeze, merges, shipping

urlpatterns = [
    path("shipping", shipping.page, name="shipping"),
    path("actions/new", shipping.edit_action, name="new-action"),
    path("actions/<int:number>", shipping.edit_action, name="edit-action"),
    path("actions/<int:number>/remove", shipping.remove_action, name="remove-action"),
    path("propose", shipping.propose, name="propose"),
    path("verify", shipping.verify, name="verify"),
    path("releases/<int:number>", shipping.release_page, name="release"),
    path("releases/<int:number>/<slug:verb>", shipping.act, name="act-on-release"),
    path("attempts/<int:number>.txt", shipping.raw_output, name="attempt-output"),
    path("merges/<int:number>/revert", merges.revert, name="revert"),
    path("merges/<int:number>/withdraw", merges.withdraw, name="withdraw"),
    path("autonomy", autonomy.page, name="autonomy"),
    path("grants/<int:number>/revoke", autonomy.revoke, name="revoke-grant"),
    path("grants/<int:number>/renew", autonomy.renew, name="renew-grant"),
    path("freeze", freeze.page, name="freeze"),
    path("freeze/begin", freeze.begin, name="begin-freeze"),
    path("incidents/<int:number>/<slug:verb>", freeze.act, name="act-on-incident"),
]
