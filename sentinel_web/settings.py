import secrets
from pathlib import Path

from django.utils.csp import CSP

from lanes.workspace.home import Home

SENTINEL_HOME = Home.from_environment().create()
SECRET_KEY = SENTINEL_HOME.secret("secret-key")
SENTINEL_HOME.secret("ledger-key")
# Browsers send a host's cookies to every port, but only for paths that the cookie names. So the
# app lives under a path that a lane's own server cannot guess.
PRIVATE_PATH = f"/{SENTINEL_HOME.secret('private-path')[:20]}/"
ANNOUNCE_CHANGE = "lanes.engine.bell.announce"
PUBLIC_URL = "sentinel_web.address.public_url"
LEDGER_PROJECTS = "sentinel_web.ledger_projects"
# Run outside the sandbox for each tool call that an agent makes.
CLERK_MODULE = "sentinel_web.clerk"

# A wheel holds the templates and static files inside this package; a clone holds them beside it.
PACKAGE = Path(__file__).parent
ASSETS = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
ROOT_URLCONF = "sentinel_web.urls"
ASGI_APPLICATION = "sentinel_web.asgi.application"
INSTALLED_APPS = [
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "ledger",
    "memory",
    "lanes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "sentinel_web.guard.disable_caching",
    "sentinel_web.guard.signed_in_only",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "lanes.views.frame.FrameMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.messages.context_processors.messages",
                "lanes.views.frame.navigation",
            ],
            "builtins": ["django.templatetags.static", "ledger.formatting"],
            "libraries": {"demo": "sentinel_web.demo.tour"},
        },
    }
]
# New at each start, so that a browser may keep the files and never ask about them again.
STATIC_URL = f"/static/{secrets.token_hex(4)}/"
STATICFILES_DIRS = [ASSETS / "static"]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": SENTINEL_HOME.state / "sentinel.sqlite3",
        "OPTIONS": {
            # A deferred transaction that later writes fails at once instead of waiting its turn.
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # Without recursive triggers, INSERT OR REPLACE would delete ledger entries unseen.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA recursive_triggers=ON",
        },
    }
}
# The admin is behind the sign-in guard, and uses neither accounts nor sessions.
DATABASE_ROUTERS = ["sentinel_web.accounts.NoTables"]
MIGRATION_MODULES = {"admin": None, "auth": None}
SILENCED_SYSTEM_CHECKS = ["admin.E402", "admin.E408", "admin.E410"]
USE_I18N = False
TIME_ZONE = "UTC"

SECURE_CSP = {
    "default-src": [CSP.NONE],
    "script-src": [CSP.SELF],
    "style-src": [CSP.SELF],
    "img-src": [CSP.SELF],
    "connect-src": [CSP.SELF],
    "form-action": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "frame-ancestors": [CSP.NONE],
}
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = PRIVATE_PATH
# A page on another port can set cookies for this host, but cannot guess this name.
CSRF_COOKIE_NAME = f"csrf-{PRIVATE_PATH.strip('/')}"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "sentinel_web.guard.refuse"
MESSAGE_STORAGE = "django.contrib.messages.storage.cookie.CookieStorage"
DATA_UPLOAD_MAX_MEMORY_SIZE = 10_000_000

# The handlers come from lanes.workspace.error_log, which commands without Django use too.
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "loggers": {"django": {"level": "ERROR"}, "django.security": {"level": "CRITICAL"}},
}
