from django.conf import settings
from django.contrib.staticfiles.views import serve
from django.http import HttpRequest
from django.http.response import HttpResponseBase
from django.urls import include, path, re_path

from sentinel_web import admin, signin


def static_file(request: HttpRequest, path: str) -> HttpResponseBase:
    # There is no other web server in front, and the files are few and small.
    response = serve(request, path, insecure=True)
    response["Cache-Control"] = "max-age=86400, immutable"
    return response


private = [
    path("admin/", admin.site.urls),
    path("", include("ledger.urls")),
    path("", include("memory.urls")),
    path("", include("lanes.urls")),
]
prefix = settings.PRIVATE_PATH.lstrip("/")
urlpatterns = [
    path(prefix, include(private)),
    re_path(r"^static/(?:[0-9a-f]{8}/)?(?P<path>.+)", static_file),
    path("sign-in/<token>", signin.sign_in),
    re_path(rf"^(?!{prefix})(?P<onward>.*)", signin.outside),
]
handler500 = "sentinel_web.error_views.render_server_error"
