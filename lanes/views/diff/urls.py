from django.urls import include, path

from lanes.views.diff import content, marks

# The panel's script builds these from the address named "diff". A look of 0 is the whole change.
within_a_diff = [
    path("", content.files, name="diff"),
    path("looked", marks.looked),
    path("<int:number>/lines", content.lines),
    path("<int:number>/old", content.whole, {"side": 0}),
    path("<int:number>/new", content.whole, {"side": 1}),
    path("<int:number>/viewed", marks.viewed),
    path("<int:number>/comments", marks.add_comment),
    path("comments/<int:comment>", marks.edit_comment),
    path("comments/<int:comment>/delete", marks.delete_comment),
]
urlpatterns = [path("diff/<int:audit>/<int:look>/", include(within_a_diff))]
