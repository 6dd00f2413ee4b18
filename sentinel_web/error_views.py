import sys

from django.http import HttpRequest, HttpResponse, HttpResponseServerError
from django.template.loader import render_to_string

from lanes.workspace.error_log import format_unexpected_error
from sentinel_web.signin import is_signed_in


def render_server_error(request: HttpRequest) -> HttpResponse:
    """Return the 500 page. Only the signed-in browser gets the cause, which Django logs."""
    error = sys.exception()
    cause = format_unexpected_error(error) if error and is_signed_in(request.COOKIES) else ""
    # Without `request`, because context processors read the database, which may be what failed.
    return HttpResponseServerError(render_to_string("500.html", {"cause": cause}))
